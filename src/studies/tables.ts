import type { Target } from '../estimators/catalogue.ts';
import type { Side } from '../model/model.ts';
import type { Interval } from './estimate.ts';

// The tables of an `snr` result. An undefined number is null. Intervals are 95%.

export interface ParameterRow {
  readonly name: string;
  readonly side: Side;
  readonly shape: readonly number[];
}

export interface GradientRow {
  /** The label, else the id. */
  readonly estimator: string;
  readonly K: number;
  readonly parameter: string;
  readonly target: Target;
  /** Of one K-sample estimate, row by row. */
  readonly mean: readonly (number | null)[];
  readonly variance: readonly (number | null)[];
  readonly totalVariance: number | null;
  readonly totalVarianceInterval: Interval | null;
  /** The norm of the expected gradient over the root of `totalVariance`. */
  readonly snr: number | null;
  /** Where the signal is not resolved, this runs from 0 to an upper bound. */
  readonly snrInterval: Interval | null;
  readonly resolved: boolean;
  /** The estimator whose mean gave the signal: the quietest one that has the same expectation. */
  readonly signalFrom: string;
}

export interface MeanRow {
  readonly K: number;
  readonly mean: number | null;
  readonly standardError: number | null;
}

export interface BoundRow extends MeanRow {
  readonly objective: 'elbo' | 'iwae' | 'eubo';
}

/** The slope of log SNR against log K. */
export interface SlopeRow {
  readonly estimator: string;
  readonly parameter: string;
  readonly slope: number | null;
  readonly interval: Interval | null;
  /** The smallest and the largest K in the fit. */
  readonly range: Interval | null;
  /** What the slope tends to as K grows. */
  readonly theory: number | null;
}

export interface SnrTables {
  /** How many replicates the tables are from. Fewer than the experiment's while it runs, or if it was stopped. */
  readonly replicates: number;
  readonly parameters: readonly ParameterRow[];
  readonly gradients: readonly GradientRow[];
  readonly slopes: readonly SlopeRow[];
  readonly bounds: readonly BoundRow[];
  /** The effective sample size, 1 / Σ w². */
  readonly ess: readonly MeanRow[];
  readonly warnings: readonly string[];
}

export function finiteOrNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}
