// An estimator is three coefficients. With log w_k = log p(x, z_k) - log q(z_k), it adds up over its K samples
//   for φ:  path · (∂ log w / ∂z)(∂z / ∂φ)  +  score · ∂ log q / ∂φ
//   for θ:  theta · ∂ log p / ∂θ
// Coefficients are expressions in the model language. They read `w` (the normalised weight), `rest` (1 - w, found
// without subtracting), `logW`, `K` and the estimator's options.

/** What an estimator is meant to estimate the gradient of. SNRs can be ranked only within one target. */
export const TARGETS = {
  elbo: 'the ELBO',
  iwae: 'the K-sample bound',
  'inclusive-kl': 'minus the inclusive KL',
  blend: 'a blend of the K-sample bound and minus the inclusive KL',
} as const;

export type Target = keyof typeof TARGETS;

export interface Option {
  readonly default: number;
  readonly least: number;
  readonly most: number;
}

export interface EstimatorRecord {
  readonly name: string;
  readonly summary: string;
  readonly citation: string;
  readonly path?: string;
  readonly score?: string;
  readonly theta: string;
  readonly options?: Readonly<Record<string, Option>>;
  readonly target: { readonly phi: Target; readonly theta: Target };
  /** Whether the mean of the φ gradient differs from the gradient of its target. */
  readonly biased?: boolean;
  /** Estimators whose φ gradient has the same mean, usually with less noise. The quietest one gives the signal. */
  readonly sameMeanAs?: readonly string[];
  /** The slope of log SNR for φ against log K, as K grows. For θ it is always +1/2. */
  readonly slope: number;
}

const FOR_ELBO = { theta: '1 / K', target: { phi: 'elbo', theta: 'elbo' }, slope: 0.5 } as const;
const FOR_BOUND = { theta: 'w', target: { phi: 'iwae', theta: 'iwae' } } as const;
const FOR_WAKE = { theta: 'w', target: { phi: 'inclusive-kl', theta: 'iwae' }, biased: true, slope: 0.5 } as const;

export const CATALOGUE: Readonly<Record<string, EstimatorRecord>> = {
  reinforce: {
    ...FOR_ELBO,
    name: 'REINFORCE',
    summary: 'Pulls the guide toward samples in proportion to their log weight.',
    citation: 'Williams 1992',
    score: '(logW - baseline) / K',
    options: { baseline: { default: 0, least: -1e30, most: 1e30 } },
    sameMeanAs: ['reparam', 'reparam-stl'],
  },
  reparam: {
    ...FOR_ELBO,
    name: 'Reparam',
    summary: 'Follows the slope of the log weight through each sample.',
    citation: 'Kingma and Welling 2014',
    path: '1 / K',
    score: '-1 / K',
    sameMeanAs: ['reparam-stl'],
  },
  'reparam-stl': {
    ...FOR_ELBO,
    name: 'Reparam-STL',
    summary: 'The reparameterised gradient without its score term, whose mean is zero.',
    citation: 'Roeder, Wu and Duvenaud 2017',
    path: '1 / K',
  },
  iwae: {
    ...FOR_BOUND,
    name: 'IWAE',
    summary: 'The reparameterised gradient of the K-sample bound. Its signal for the guide fades as K grows.',
    citation: 'Burda, Grosse and Salakhutdinov 2016',
    path: 'w',
    score: '-w',
    sameMeanAs: ['dreg'],
    slope: -0.5,
  },
  stl: {
    ...FOR_BOUND,
    name: 'STL',
    summary: 'IWAE without its score term. Quiet, but biased for K above 1.',
    citation: 'Roeder, Wu and Duvenaud 2017',
    path: 'w',
    biased: true,
    slope: 0.5,
  },
  dreg: {
    ...FOR_BOUND,
    name: 'DReG',
    summary: 'Reparameterises the score term of IWAE too, which squares the weights and keeps the mean.',
    citation: 'Tucker, Lawson, Gu and Maddison 2019',
    path: 'w ^ 2',
    slope: 0.5,
  },
  rws: {
    ...FOR_WAKE,
    name: 'RWS',
    summary: 'The wake update of reweighted wake-sleep: fits the guide to its own weighted samples.',
    citation: 'Bornschein and Bengio 2015',
    score: 'w',
    sameMeanAs: ['rws-dreg'],
  },
  'rws-dreg': {
    ...FOR_WAKE,
    name: 'RWS-DReG',
    summary: 'The wake update, reparameterised.',
    citation: 'Tucker, Lawson, Gu and Maddison 2019',
    path: 'w * rest',
  },
  'dreg-alpha': {
    name: 'DReG(α)',
    summary: 'Blends DReG (α = 0) with RWS-DReG (α = 1). At α = 0.5 it is half of STL.',
    citation: 'Tucker, Lawson, Gu and Maddison 2019',
    path: '(1 - alpha) * w ^ 2 + alpha * w * rest',
    theta: 'w',
    options: { alpha: { default: 0.5, least: 0, most: 1 } },
    target: { phi: 'blend', theta: 'iwae' },
    biased: true,
    slope: 0.5,
  },
};
