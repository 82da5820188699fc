// The tables of a `train` result. An undefined number is null. Intervals are 95%, over seeds.

import type { Unavailable } from '../../estimators/lineup.ts';
import { range } from '../../math/arrays.ts';
import type { Values } from '../../model/coordinates.ts';
import type { Interval } from '../estimate.ts';

export const YARDSTICKS = ['bound', 'elbo', 'kl'] as const;
export type YardstickName = (typeof YARDSTICKS)[number];

/** The large-K bound and the ELBO, on noise that training never sees, and KL(guide ‖ posterior) where it is exact. */
export type Reading = Readonly<Record<YardstickName, number | null>>;

export type Band = Reading & Readonly<Record<`${YardstickName}Interval`, Interval | null>>;

export interface Entry {
  /** The label, else the id. */
  readonly estimator: string;
  readonly K: number;
  readonly learningRate: number;
}

export interface Moment {
  readonly step: number;
  /** Drawn for training, up to that step. */
  readonly samples: number;
}

export interface RunRow extends Entry, Reading {
  readonly seed: number;
  readonly diverged: boolean;
  /** The step at which its divergence was found. */
  readonly divergedAt: number | null;
  readonly trace: readonly (Moment & Reading)[];
  readonly values: Values;
}

/** The final readings of one estimator, K and learning rate, over the seeds that did not diverge. */
export interface StandingRow extends Entry, Band {
  /** Whether this is the best learning rate for its estimator and K. */
  readonly best: boolean;
  readonly diverged: number;
  /** The leader's bound less this one, paired by seed. */
  readonly behind: number | null;
  readonly behindInterval: Interval | null;
}

export type TraceRow = Entry & Moment & Band;

export interface CheckpointRow extends Entry {
  readonly seed: number;
  readonly step: number;
  readonly values: Values;
}

export interface Race {
  /** The leader comes first, then the other best learning rates in order, then the rest. */
  readonly standings: readonly StandingRow[];
  /** The mean trace of each best learning rate. */
  readonly curves: readonly TraceRow[];
}

export interface TrainTables extends Race {
  /** Fewer than the experiment's while it runs, or if it was stopped. */
  readonly steps: number;
  /** The examples behind each point of a trace, and behind the final figures. */
  readonly examplesRead: Readonly<Record<'trace' | 'final' | 'of', number>>;
  readonly runs: readonly RunRow[];
  /** θ and φ along the first run of each best learning rate. */
  readonly checkpoints: readonly CheckpointRow[];
  readonly unavailable: readonly Unavailable[];
  readonly warnings: readonly string[];
}

export function isSameEntry(a: Entry, b: Entry): boolean {
  return a.estimator === b.estimator && a.K === b.K && a.learningRate === b.learningRate;
}

export function seedsOf({ seeds }: { readonly seeds: number | readonly number[] }): readonly number[] {
  return typeof seeds === 'number' ? range(seeds).map((n) => n + 1) : seeds;
}
