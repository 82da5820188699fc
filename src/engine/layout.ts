// For each replicate and K, a backend makes a row of sums: the diagnostics, then one gradient for each term.
// Each output is a linear combination of those sums, and the backend reports its moments over the replicates.

import { InputError } from '../errors.ts';
import { streamedChannels } from '../estimators/channels.ts';
import { type Estimator, existsAt } from '../estimators/estimator.ts';
import { FILTER_GRADIENTS, ROLES, type Role } from '../estimators/record.ts';
import { ReplayBuilder } from '../estimators/replay.ts';
import { formatCount, LIMITS } from '../limits.ts';
import type { Model, Parameter, Side } from '../model/model.ts';
import { layOutSide, sideOf } from './sides.ts';
import { type Channel, type PassKind, Terms } from './terms.ts';

/** The first sums of a row, and its first outputs. The three bounds leave out the offset. */
export const DIAGNOSTICS = ['elbo', 'iwae', 'eubo', 'ess'] as const;
export type Diagnostic = (typeof DIAGNOSTICS)[number];

/** Each output has `width` entries in turn, and is the total of `factors[entry]` × sum number `sources[entry]`. */
export interface Combinations {
  /** Even, because the GPU reads entries in pairs. */
  readonly width: number;
  readonly sources: Uint32Array;
  readonly factors: Float64Array;
}

/** Where a term starts in a row of sums, and how much of it to take. */
type Part = readonly [start: number, factor: number];

/** A run of outputs that is the same combination of terms. It has a list of parts for each K. */
export interface Series {
  readonly start: number;
  readonly size: number;
  readonly mixes: readonly (readonly Part[])[];
}

export class Layout {
  readonly terms: Readonly<Record<PassKind, Terms>> = {
    stream: new Terms(),
    replay: new Terms(),
    sleep: new Terms(),
    filter: new Terms(),
  };
  readonly replay = new ReplayBuilder();
  sumsPerK: number = DIAGNOSTICS.length;
  outputsPerK = 0;
  /** Set where a particle filter runs: the place of its bound in a row of sums, and among the outputs. */
  filterBound?: { readonly start: number; readonly output: number };
  private readonly series = new Map<string, Series>();
  private readonly starts = new Map<Estimator, Partial<Record<Side, number>>>();

  /** `Ks` must ascend, because the first samples of a longer run serve each smaller K. */
  constructor(
    private readonly model: Model,
    readonly Ks: readonly number[],
  ) {
    this.addSeries(
      DIAGNOSTICS.length,
      Ks.map(() => [[0, 1]]),
    );
  }

  get outputs(): number {
    return this.outputsPerK * this.Ks.length;
  }

  /** In the order of their outputs. */
  get allSeries(): Series[] {
    return [...this.series.values()];
  }

  /** Adds an estimator's gradient on one side to the outputs. */
  add(estimator: Estimator, side: Side): void {
    const { size } = layOutSide(this.model, side);
    const roles = ROLES.filter((role) => size > 0 && sideOf(role) === side && estimator.record[role]);
    const mixes = this.Ks.map((K) =>
      existsAt(estimator, K) ? roles.flatMap((role) => this.partsOf(estimator, role, K, size)) : [],
    );
    this.starts.set(estimator, { ...this.starts.get(estimator), [side]: this.addSeries(size, mixes) });
    requireMeasurable(this.outputs);
  }

  /** Asks for a particle filter, and gives the output that holds its bound. */
  filterOutput(kIndex: number): number {
    if (!this.filterBound) {
      const start = this.sumsPerK++;
      this.filterBound = {
        start,
        output: this.addSeries(
          1,
          this.Ks.map(() => [[start, 1]]),
        ),
      };
    }
    return kIndex * this.outputsPerK + this.filterBound.output;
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
    const series = this.allSeries;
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

  private partsOf(estimator: Estimator, role: Role, K: number, size: number): Part[] {
    const part = (kind: PassKind, channel: Channel, factor: number): Part => {
      const { start } = this.terms[kind].include({ role, channel, start: this.sumsPerK, size });
      if (start === this.sumsPerK) this.sumsPerK += size;
      return [start, factor];
    };
    // A filter's log q reads φ itself, so its path term is the whole derivative.
    if (estimator.record.filters) return [part('filter', FILTER_GRADIENTS.indexOf(estimator.record.filters), 1)];
    const streamed = streamedChannels(estimator, role, K);
    const { sleeps, sleepShare } = estimator.record;
    if (streamed) {
      const kind = sleeps && role === 'score' ? 'sleep' : 'stream';
      const parts = streamed.map(([channel, factor]) => part(kind, channel, factor));
      return sleepShare && role === 'score' ? [...parts, part('sleep', 'one', sleepShare / K)] : parts;
    }
    const [number, sign] = this.replay.add(estimator, role);
    return [part('replay', number, sign)];
  }

  /** Equal series are measured once. Most estimators share their θ gradient. */
  private addSeries(size: number, mixes: Series['mixes']): number {
    const key = JSON.stringify([size, mixes]);
    const series = this.series.get(key) ?? { start: this.outputsPerK, size, mixes };
    if (!this.series.has(key)) this.outputsPerK += size;
    this.series.set(key, series);
    return series.start;
  }
}

export function requireMeasurable(outputs: number): void {
  if (outputs <= LIMITS.measuredValues) return;
  throw new InputError(
    `This measures more than the limit of ${formatCount(LIMITS.measuredValues)} values (coordinates × estimators × values ` +
      'of K). List fewer "parameters", "estimators" or values of "K".',
  );
}
