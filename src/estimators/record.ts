// An estimator is three coefficients. With log w_k = log p(x, z_k) - log q(z_k), it adds up over its K samples
//   for φ:  path · (∂ log w / ∂z)(∂z / ∂φ)  +  score · ∂ log q / ∂φ
//   for θ:  theta · ∂ log p / ∂θ
// Coefficients are formulas in the model language. src/estimators/formula.ts lists what they can read.

export const ROLES = ['path', 'score', 'theta'] as const;
export type Role = (typeof ROLES)[number];

export type Coefficients = Readonly<Partial<Record<Role, string>>>;

/** The channels of a filter's terms: through the surviving paths alone, and with the resampling's score as well. */
export const FILTER_GRADIENTS = ['paths', 'score'] as const;

export interface Option {
  readonly default: number;
  readonly least: number;
  readonly most: number;
  readonly integer?: boolean;
}

export const TARGET_IDS = [
  'elbo',
  'iwae',
  'inclusive-kl',
  'blend',
  'vr-iwae',
  'miwae',
  'ciwae',
  'jvi',
  'sleep',
  'wake-and-sleep',
  'smc',
] as const;

/** What an estimator is meant to estimate the gradient of. SNRs can be ranked only within one target. */
export type Target = (typeof TARGET_IDS)[number];

/** An estimator that is measured only to compare with: an id in the catalogue, or coefficients for φ under a name. */
export type Helper = string | (Coefficients & { readonly label: string });

export interface EstimatorRecord extends Coefficients {
  readonly name: string;
  readonly summary: string;
  readonly citation: string;
  readonly options?: Readonly<Record<string, Option>>;
  readonly target: { readonly phi: Target; readonly theta?: Target };
  /** The smallest K at which it exists. One that has `groups` also needs K to be a multiple of that. */
  readonly leastK?: number;
  /** Its samples come from the model, and not from the guide. */
  readonly sleeps?: boolean;
  /** Its gradient comes from a particle filter, and not from its formulas. */
  readonly filters?: (typeof FILTER_GRADIENTS)[number];
  /** Why it is biased, where that is known without a test. */
  readonly bias?: string;
  /** So much of the sleep gradient is added to its score term. */
  readonly sleepShare?: number;
  /**
   * Set when its mean for φ is not known to be its target's gradient. It lists any estimators that have its mean.
   * The quietest estimator with the right mean gives the signal.
   */
  readonly ownMean?: readonly Helper[];
  /** The slope of log SNR for φ against log K as K grows, where theory gives one. */
  readonly slope?: (options: Readonly<Record<string, number>>) => number;
}
