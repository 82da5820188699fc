import type { Replay } from '../estimators/replay.ts';
import { Stream } from '../math/random.ts';
import type { Draw, Model } from '../model/model.ts';
import type { Layout } from './layout.ts';
import { type Prepared, prepare } from './prepare.ts';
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

export interface JobSettings {
  /** The examples, by their place in the experiment. */
  readonly batch: readonly number[];
  readonly replicates: number;
  readonly seed: number;
  /** How many log weights to keep: those of the first example's samples, replicate by replicate. */
  readonly keptLogWeights: number;
  /** Outputs whose values are kept, for the first `tracedReplicates`. */
  readonly traced: readonly number[];
  readonly tracedReplicates: number;
}

export interface Job extends JobSettings {
  readonly layout: Layout;
  /** The first also makes the diagnostics, and gives the log weights. */
  readonly passes: readonly Pass[];
  readonly replay?: Replay;
  /** What went wrong with a sample whose fault is n, at n - 1. */
  readonly faults: readonly string[];
}

/** How each kind of sample is made, with given rows of noise if it is not to come from the generator. */
export type Draws = Readonly<Partial<Record<'wake' | 'sleep', { readonly draw: Draw; readonly rows?: Float64Array }>>>;

/** Compiles the passes that a layout needs. */
export function buildJob(model: Model, layout: Layout, { wake, sleep }: Draws, settings: JobSettings): Job {
  const faults = ['A log weight was not finite.'];
  function passesFor(source: Draws['wake'], stream: number, kinds: readonly PassKind[]): Pass[] {
    const needed = kinds.filter((kind) => kind === 'stream' || layout.terms[kind].all.length > 0);
    if (!source || needed.length === 0) return [];
    const roles = needed.flatMap((kind) => layout.terms[kind].roles);
    const sampler = buildSampler(model, source.draw, new Set(roles), faults);
    const shared = {
      sampler,
      prepared: prepare(sampler, settings.batch),
      noise: source.rows ? { rows: source.rows } : { stream },
    };
    return needed.map((kind) => ({ ...shared, kind, terms: layout.terms[kind] }));
  }
  const passes = [...passesFor(wake, Stream.guide, ['stream', 'replay']), ...passesFor(sleep, Stream.sleep, ['sleep'])];
  const replay = passes.some(({ kind }) => kind === 'replay') ? layout.replay.build() : undefined;
  return { ...settings, layout, passes, replay, faults };
}

export function largestK({ layout }: Job): number {
  return layout.Ks[layout.Ks.length - 1];
}
