// The tables of an `advise` result. An undefined number is null.
import type { Interval } from '../estimate.ts';
import type { Race } from '../train/tables.ts';

export const STAGES = ['early', 'midway', 'late'] as const;
export type Stage = (typeof STAGES)[number];

export const ADVISED_TARGETS = ['iwae', 'elbo', 'inclusive-kl'] as const;
export type AdvisedTarget = (typeof ADVISED_TARGETS)[number];

export interface Choice {
  readonly estimator: string;
  readonly K: number;
  /** The independent estimates that a step can average for the budget. */
  readonly M: number;
}

/** At each stage, the variance of its gradient in φ for the same time, as a multiple of the quietest candidate's. */
export interface CandidateRow extends Choice, Readonly<Record<Stage, number>> {
  /** Of one estimate, timed alone. */
  readonly seconds: number;
  /** The geometric mean over the stages. */
  readonly noise: number;
  readonly noiseInterval: Interval;
  /** Whether the bias test flagged it at any stage, which rules it out. */
  readonly biased: boolean;
}

/** Whether the race bore the measurements out, could not separate the leaders, or had another winner. */
export const VERDICTS = ['confirmed', 'tied', 'overturned', 'unopposed'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface AdviseTables extends Race {
  /** Null until the end. */
  readonly recommendation: Choice | null;
  readonly verdict: Verdict | null;
  readonly reason: string;
  /** Quietest first. */
  readonly candidates: readonly CandidateRow[];
  readonly warnings: readonly string[];
}
