// The tables of a `fit` result. An undefined number is null.
import type { Values } from '../../model/coordinates.ts';
import type { GuideFamily } from '../../model/model.ts';
import type { Interval } from '../estimate.ts';

export const QUANTILES = { q5: 0.05, q25: 0.25, q50: 0.5, q75: 0.75, q95: 0.95 } as const;

export interface PosteriorRow extends Readonly<Record<keyof typeof QUANTILES, number | null>> {
  /** As Stan spells it, such as `beta[1]`. */
  readonly name: string;
  readonly mean: number | null;
  readonly sd: number | null;
  /** The Monte Carlo error of the mean. */
  readonly standardError: number | null;
}

export interface FitFigures {
  readonly posterior: readonly PosteriorRow[];
  readonly logEvidence: number | null;
  readonly logEvidenceError: number | null;
  readonly paretoK: number | null;
  readonly paretoKInterval: Interval | null;
  /** The draws that were weighted, and how many they are worth. */
  readonly weighted: number;
  readonly ess: number | null;
  /** Null until the fit is done. Where it is poor, the warnings say why. */
  readonly quality: 'good' | 'poor' | null;
  readonly guide: GuideFamily | 'written' | null;
  readonly warnings: readonly string[];
}

export interface FitTables extends FitFigures {
  /** The fitted θ and φ, in the form that an experiment takes. */
  readonly values: Values;
  /** Equally weighted draws, each with a value for every row of `posterior`. */
  readonly draws: readonly (readonly number[])[];
}
