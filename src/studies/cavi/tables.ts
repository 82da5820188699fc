// The tables of a `cavi` result. All but `factors` and the comparison's moments are on the unconstrained scale.

export interface Moments {
  readonly mean: number;
  readonly sd: number;
}

export interface FactorRow extends Moments {
  readonly name: string;
}

/** A factor as one update left it. Without a `shape`, it is Gaussian. */
export interface StepRow extends Moments {
  /** Counting from 1. */
  readonly latent: number;
  readonly shape?: { readonly at: readonly number[]; readonly density: readonly number[] };
}

/** Enough of the posterior to draw any two of its first latents. */
export type PosteriorShape =
  | { readonly kind: 'gaussian'; readonly mean: readonly number[]; readonly covariance: readonly (readonly number[])[] }
  | {
      readonly kind: 'grid';
      readonly axes: readonly (readonly number[])[];
      readonly density: readonly (readonly number[])[];
    }
  | { readonly kind: 'draws'; readonly draws: readonly (readonly number[])[] };

export const METHODS = ['cavi', 'mean-field', 'full-rank', 'weighted', 'posterior'] as const;

export interface MethodRow {
  readonly method: (typeof METHODS)[number];
  /** For `weighted`: one of K draws from the mean-field guide, picked by weight. */
  readonly K: number | null;
  /** The ELBO, the K-sample bound, or the log evidence. */
  readonly bound: number | null;
  readonly standardError: number | null;
  /** For each row of `factors`. */
  readonly mean: readonly number[];
  readonly sd: readonly number[];
  readonly draws?: readonly (readonly number[])[];
}

export interface CaviTables {
  readonly updates: 'exact' | 'quadrature' | 'quasi-random';
  /** The names of the unconstrained latents. */
  readonly latents: readonly string[];
  readonly start: readonly Moments[];
  readonly startElbo: number | null;
  /** After each update. */
  readonly elbo: readonly number[];
  /** How far each ELBO may be from the true one of its q. */
  readonly quadratureErrors: readonly number[];
  readonly steps: readonly StepRow[];
  readonly factors: readonly FactorRow[];
  readonly logEvidence: number | null;
  readonly logEvidenceError: number | null;
  readonly posterior?: PosteriorShape;
  readonly comparison: readonly MethodRow[];
  readonly warnings: readonly string[];
}
