// For each replicate and K, a backend makes a row of sums: the diagnostics, then one gradient for each term.
// Each output is a linear combination of those sums, and the backend reports its moments over the replicates.

import { InputError } from '../errors.ts';
import { CHANNELS, type Channel, channelsOf } from '../estimators/channels.ts';
import type { Estimator } from '../estimators/estimator.ts';
import { formatCount, LIMITS } from '../limits.ts';
import type { Model, Parameter, Side } from '../model/model.ts';
import { layOutSide, ROLES, type Role, sideOf } from './sampler.ts';

/** The first sums of a row, and its first outputs. The three bounds leave out the offset. */
export const DIAGNOSTICS = ['elbo', 'iwae', 'eubo', 'ess'] as const;
export type Diagnostic = (typeof DIAGNOSTICS)[number];

/** Σ_k channel_k × (the role's gradient)_k, which starts at `start` in a row of sums. */
export interface Term {
  readonly role: Role;
  readonly channel: Channel;
  readonly start: number;
  readonly size: number;
}

/** Each output has `width` entries in turn, and is the total of `factors[entry]` × sum number `sources[entry]`. */
export interface Combinations {
  /** Even, because the GPU reads entries in pairs. */
  readonly width: number;
  readonly sources: Uint32Array;
  readonly factors: Float64Array;
}

/** A run of outputs that is the same combination of terms: at each K, where each term starts and its factor. */
interface Series {
  readonly start: number;
  readonly size: number;
  readonly mixes: readonly (readonly (readonly [start: number, factor: number])[])[];
}

export class Layout {
  readonly terms: Term[] = [];
  sumsPerK: number = DIAGNOSTICS.length;
  outputsPerK = 0;
  private readonly series = new Map<string, Series>();
  private readonly starts = new Map<Estimator, Record<Side, number>>();

  /** `Ks` must ascend, because the first samples of a longer run serve each smaller K. */
  constructor(
    private readonly model: Model,
    estimators: readonly Estimator[],
    readonly Ks: readonly number[],
  ) {
    this.addSeries(
      DIAGNOSTICS.length,
      Ks.map(() => [[0, 1]]),
    );
    for (const estimator of estimators) {
      this.starts.set(estimator, { theta: this.addSide(estimator, 'theta'), phi: this.addSide(estimator, 'phi') });
    }
    if (this.outputs > LIMITS.measuredValues) {
      throw new InputError(
        `This measures ${formatCount(this.outputs)} values (coordinates × estimators × values of K); the limit is ` +
          `${formatCount(LIMITS.measuredValues)}. List fewer "parameters", "estimators" or values of "K".`,
      );
    }
  }

  get outputs(): number {
    return this.outputsPerK * this.Ks.length;
  }

  termsOf(role?: Role): Term[] {
    return this.terms.filter((term) => term.role === role);
  }

  /** The channels in which features of any of these roles are added up. */
  channelsFor(roles: ReadonlySet<Role> = new Set(ROLES)): Channel[] {
    const used = new Set(this.terms.filter(({ role }) => roles.has(role)).map(({ channel }) => channel));
    // Σ w (1 - w) g is updated from Σ w g.
    if (used.has('w_rest')) used.add('w');
    return (Object.keys(CHANNELS) as Channel[]).filter((channel) => used.has(channel));
  }

  diagnosticOutput(name: Diagnostic, kIndex: number): number {
    return kIndex * this.outputsPerK + DIAGNOSTICS.indexOf(name);
  }

  /** The output that holds the first coordinate of an estimator's gradient in a parameter. */
  gradientOutput(estimator: Estimator, parameter: Parameter, kIndex: number): number {
    const series = this.starts.get(estimator)?.[parameter.side] as number;
    return (
      kIndex * this.outputsPerK + series + (layOutSide(this.model, parameter.side).starts.get(parameter) as number)
    );
  }

  /** Sums are added over a batch's examples, and an output is their mean. */
  combinations(examples: number): Combinations {
    const series = [...this.series.values()];
    const longest = Math.max(...series.map(({ mixes }) => Math.max(...mixes.map((mix) => mix.length))));
    const width = 2 * Math.ceil(longest / 2);
    const sources = new Uint32Array(this.outputs * width);
    const factors = new Float64Array(this.outputs * width);
    for (const kIndex of this.Ks.keys()) {
      for (const { start, size, mixes } of series) {
        for (let n = 0; n < width; n++) {
          // A spare entry adds nothing, and reads a sum that the output reads anyway.
          const [termStart, factor] = mixes[kIndex][n] ?? [mixes[kIndex][0]?.[0], 0];
          for (let coordinate = 0; coordinate < size; coordinate++) {
            const entry = (kIndex * this.outputsPerK + start + coordinate) * width + n;
            sources[entry] = kIndex * this.sumsPerK + (termStart === undefined ? 0 : termStart + coordinate);
            factors[entry] = factor / examples;
          }
        }
      }
    }
    return { width, sources, factors };
  }

  private addSide({ record, options }: Estimator, side: Side): number {
    const { size } = layOutSide(this.model, side);
    const roles = size > 0 ? ROLES.filter((role) => sideOf(role) === side) : [];
    const mixes = this.Ks.map((K) =>
      roles.flatMap((role) =>
        [...channelsOf(record[role] ?? '0', { ...options, K })]
          .filter(([, factor]) => factor !== 0)
          .map(([channel, factor]) => [this.termStart(role, channel, size), factor] as const),
      ),
    );
    return this.addSeries(size, mixes);
  }

  /** Equal series are measured once. Most estimators share their θ gradient. */
  private addSeries(size: number, mixes: Series['mixes']): number {
    const key = JSON.stringify([size, mixes]);
    const series = this.series.get(key) ?? { start: this.outputsPerK, size, mixes };
    if (!this.series.has(key)) this.outputsPerK += size;
    this.series.set(key, series);
    return series.start;
  }

  private termStart(role: Role, channel: Channel, size: number): number {
    const known = this.terms.find((term) => term.role === role && term.channel === channel);
    if (known) return known.start;
    this.terms.push({ role, channel, start: this.sumsPerK, size });
    this.sumsPerK += size;
    return this.sumsPerK - size;
  }
}
