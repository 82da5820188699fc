import type { Replay } from '../estimators/replay.ts';
import { Stream } from '../math/random.ts';
import type { Draw, Model } from '../model/model.ts';
import type { Filter } from './filter.ts';
import { buildFilter } from './filter.ts';
import type { Layout } from './layout.ts';
import { compilePrologue, type Prepared, requireFinite } from './prepare.ts';
import { buildSampler, type Sampler } from './sampler.ts';
import type { PassKind, Terms } from './terms.ts';

/** Noise from the generator, or given rows of it that every replicate and example then shares. */
export type Noise = { readonly stream: number } | { readonly rows: Float64Array };

export interface Pass {
  readonly kind: PassKind;
  readonly sampler: Sampler;
  readonly prepared: Prepared;
  readonly noise: Noise;
  readonly terms: Terms;
}

/** Replicates that each have θ and φ of their own, and that draw their own examples from the batch at each step. */
export interface Lanes {
  /** Takes the place of a replicate's number in the address of its noise. Lanes with one seed see the same noise. */
  readonly seeds: readonly number[];
  /** For each lane, how far each coordinate of θ and then φ is from the model's bound values. */
  readonly shifts: readonly Float64Array[];
  readonly examplesPerStep: number;
  /** Independent estimates on each of those examples. */
  readonly repeats: number;
  readonly step: number;
}

export interface JobSettings {
  readonly lanes?: Lanes;
  /** The examples, by their place in the experiment. */
  readonly batch: readonly number[];
  readonly replicates: number;
  /** A shard leaves out those before this. */
  readonly firstReplicate?: number;
  /** What another thread needs to make this job again. */
  readonly recipe?: unknown;
  readonly seed: number;
  /** How many log weights to keep: those of the first example's samples, replicate by replicate. */
  readonly keptLogWeights: number;
  /** Outputs whose values are kept, for the first `tracedReplicates`. */
  readonly traced: readonly number[];
  readonly tracedReplicates: number;
}

export interface Job extends JobSettings {
  readonly layout: Layout;
  /** The first also gives the log weights. */
  readonly passes: readonly Pass[];
  readonly replay?: Replay;
  readonly filter?: Filter;
  /** What went wrong with a sample whose fault is n, at n - 1. */
  readonly faults: readonly string[];
}

/** How each kind of sample is made, with given rows of noise if it is not to come from the generator. */
export type Draws = Readonly<
  Partial<Record<'wake' | 'sleep', NoiseChoice & { readonly draw: Draw }> & { filter: NoiseChoice }>
>;

export interface NoiseChoice {
  readonly rows?: Float64Array;
  readonly stream?: number;
}

/** Compiles the passes that a layout needs. */
export function buildJob(
  model: Model,
  layout: Layout,
  { wake, sleep, filter: filterNoise }: Draws,
  settings: JobSettings,
): Job {
  const faults = ['A log weight was not finite.'];
  function passesFor(source: Draws['wake'], stream: number, kinds: readonly PassKind[]): Pass[] {
    const needed = kinds.filter((kind) => kind === 'stream' || layout.terms[kind].all.length > 0);
    if (!source || needed.length === 0) return [];
    const roles = needed.flatMap((kind) => layout.terms[kind].roles);
    const sampler = buildSampler(model, source.draw, new Set(roles), faults, settings.lanes !== undefined);
    const prepared = compilePrologue(sampler)(settings.batch);
    const shared = {
      sampler,
      // Lanes start away from the bound values, so those need not be sound.
      prepared: settings.lanes ? prepared : requireFinite(prepared),
      noise: source.rows ? { rows: source.rows } : { stream: source.stream ?? stream },
    };
    return needed.map((kind) => ({ ...shared, kind, terms: layout.terms[kind] }));
  }
  const isFiltered = layout.filterBound || layout.terms.filter.all.length > 0;
  const filter = isFiltered ? buildFilter(model, layout, faults, settings.lanes !== undefined, filterNoise) : undefined;
  const passes = [...passesFor(wake, Stream.guide, ['stream', 'replay']), ...passesFor(sleep, Stream.sleep, ['sleep'])];
  const replay = passes.some(({ kind }) => kind === 'replay') ? layout.replay.build() : undefined;
  return { ...settings, layout, passes, replay, filter, faults };
}

export function largestK({ layout }: Job): number {
  return layout.Ks[layout.Ks.length - 1];
}

/** The examples, or repeats of them, that one estimate is the mean of. */
export function rowsPerReplicate({ lanes, batch }: JobSettings): number {
  return lanes ? lanes.examplesPerStep * lanes.repeats : batch.length;
}
