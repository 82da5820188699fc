// The tables of an `snr` result. An undefined number is null. Intervals are 95%. docs/statistics.md has the methods.
import type { Unavailable } from '../../estimators/lineup.ts';
import type { Target } from '../../estimators/record.ts';
import type { Values } from '../../model/coordinates.ts';
import type { Side } from '../../model/model.ts';
import type { Interval } from '../estimate.ts';
import type { Genealogy } from '../sequence/genealogy.ts';
import type { Histogram } from './histogram.ts';

export interface Row {
  /** The value on the experiment's axis, if it has one. */
  readonly at?: number;
}

export interface ParameterRow {
  readonly name: string;
  readonly side: Side;
  readonly shape: readonly number[];
}

export interface CurveRow extends Row {
  /** The label, else the id. */
  readonly estimator: string;
  readonly parameter: string;
}

/** The figures of one gradient that a link keeps too. */
export interface CoreRow extends CurveRow {
  readonly K: number;
  readonly target: Target;
  readonly totalVariance: number | null;
  readonly totalVarianceInterval: Interval | null;
  /** The norm of the expected gradient over the root of `totalVariance`. */
  readonly snr: number | null;
  /** Where the signal is not resolved, this runs from 0 to an upper bound. */
  readonly snrInterval: Interval | null;
  readonly resolved: boolean;
  /** Whether the paired test tells its mean from its target's gradient, at the 99.9% level, or it is known to differ. */
  readonly biased: boolean | null;
}

export interface GradientRow extends CoreRow {
  /** Of one K-sample estimate, row by row. */
  readonly mean: readonly (number | null)[];
  readonly variance: readonly (number | null)[];
  /** The estimator whose mean gave the signal: the quietest one that has the same expectation. */
  readonly signalFrom: string;
  readonly coordinateSnr: number | null;
  readonly coordinateSnrInterval: Interval | null;
  readonly directionalSnr: number | null;
  readonly directionalSnrInterval: Interval | null;
  /** The norm of its mean less that of `biasReference`. Where that is not resolved, the interval starts at 0. */
  readonly bias: number | null;
  readonly biasInterval: Interval | null;
  readonly biasReference: string | null;
  /** Between its expectation and its target's gradient. */
  readonly cosine: number | null;
  readonly cosineInterval: Interval | null;
  readonly meanSquaredError: number | null;
  readonly meanSquaredErrorInterval: Interval | null;
}

export interface MeanRow extends Row {
  readonly K: number;
  readonly mean: number | null;
  readonly standardError: number | null;
}

export const OBJECTIVES = ['elbo', 'iwae', 'eubo', 'smc'] as const;

export interface BoundRow extends MeanRow {
  readonly objective: (typeof OBJECTIVES)[number];
}

/** The slope of log SNR against log K. */
export interface SlopeRow extends CurveRow {
  readonly slope: number | null;
  readonly interval: Interval | null;
  /** The smallest and the largest K in the fit. */
  readonly range: Interval | null;
  /** What the slope tends to as K grows. */
  readonly theory: number | null;
}

export interface WeightsRow extends Row {
  /** Of the weights of the batch's first example. */
  readonly paretoK: number | null;
  readonly paretoKInterval: Interval | null;
  /** The exact mean over the batch, where it is known. */
  readonly logEvidence: number | null;
}

export interface GradientHistogram extends CurveRow, Histogram {
  readonly K: number;
  /** Counting from 1, row by row. */
  readonly coordinate: number;
}

/** The tables that have rows for each value on an axis. */
export interface PointTables {
  readonly gradients: readonly GradientRow[];
  readonly slopes: readonly SlopeRow[];
  readonly bounds: readonly BoundRow[];
  /** The effective sample size, 1 / Σ w². */
  readonly ess: readonly MeanRow[];
  readonly weights: readonly WeightsRow[];
  /** With a particle filter: the log of the mean of its estimates, which are unbiased, over the first replicates. */
  readonly filterEvidence: readonly MeanRow[];
  readonly genealogies: readonly (Row & Genealogy)[];
  readonly logWeightHistograms: readonly (Row & Histogram)[];
  readonly gradientHistograms: readonly GradientHistogram[];
}

export interface SnrTables extends PointTables {
  /** The fewest replicates behind any row. Fewer than the experiment's while it runs, or if it was stopped. */
  readonly replicates: number;
  readonly parameters: readonly ParameterRow[];
  /** The estimators that do not apply to this program, whether or not they were asked for. */
  readonly unavailable: readonly Unavailable[];
  /** Which examples were measured, counting from 1, when `batchSize` leaves some out. */
  readonly batch?: readonly number[];
  /** Where the gradients were taken, when the experiment asked for the fitted values. */
  readonly values?: Values;
  readonly warnings: readonly string[];
}

export function objectivesIn(bounds: readonly BoundRow[]): BoundRow['objective'][] {
  return OBJECTIVES.filter((objective) => objective !== 'smc' || bounds.some((row) => row.objective === objective));
}
