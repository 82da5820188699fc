// The tables of a `mechanism` result. Points and gradients have the two chosen latents alone, and a gradient is in
// the guide's mean.

import type { Target } from '../../estimators/record.ts';
import type { Moments, PosteriorShape } from '../cavi/tables.ts';

export interface EstimateRow {
  readonly estimator: string;
  readonly target: Target;
  /** Each sample's two terms, in the first estimate. All of them add up to that estimate. */
  readonly path: readonly (readonly number[])[];
  readonly score: readonly (readonly number[])[];
  /** The first estimates. */
  readonly cloud: readonly (readonly number[])[];
  readonly mean: readonly number[];
  readonly sd: readonly number[];
  /** The mean of the quietest estimator of its target. */
  readonly truth: readonly number[];
}

export interface MechanismTables {
  readonly latents: readonly string[];
  /** Of every latent. */
  readonly guide: readonly Moments[];
  readonly posterior?: PosteriorShape;
  readonly samples: readonly { readonly at: readonly number[]; readonly weight: number }[];
  readonly replicates: number;
  readonly estimates: readonly EstimateRow[];
  readonly warnings: readonly string[];
}
