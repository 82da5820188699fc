import type { Helper, Target } from './record.ts';

export interface TargetRecord {
  readonly name: string;
  readonly description: string;
  /** Estimators whose mean for φ is the target's gradient, with continuous latents and with discrete ones. */
  readonly references: readonly Helper[];
  readonly discreteReferences?: readonly Helper[];
  /** The option that is part of its definition. Others, such as a baseline, belong to an estimator alone. */
  readonly option?: string;
  /** No finite K is unbiased, so the references stand in for the target at the largest K that is measured. */
  readonly isLimit?: boolean;
  /** The coefficient whose mean is the target's gradient in θ. */
  readonly theta?: string;
}

export const VR_WEIGHT = 'softmax((1 - renyi) * logW)';
export const GROUP_WEIGHT = 'softmax(logW, groups) / groups';
export const CIWAE_WEIGHT = 'beta / K + (1 - beta) * w';
// w Σ_{i≠k} w_i / (1 - w_i), in logs because the odds of a dominant weight overflow.
const ODDS_OF_OTHERS = 'exp(log(w) + log_sum_exp(log(w) - log(1 - w)) + log1m_softmax(log(w) - log(1 - w)))';
export const JVI_WEIGHT = `(2 - 1 / K) * w - (1 - 1 / K) * ${ODDS_OF_OTHERS}`;

export const TARGETS: Readonly<Record<Target, TargetRecord>> = {
  elbo: {
    name: 'ELBO',
    description: 'the evidence lower bound',
    references: ['reparam-stl', 'reparam'],
    discreteReferences: ['reinforce-loo', 'reinforce'],
    theta: '1 / K',
  },
  iwae: {
    name: 'K-sample bound',
    description: 'the K-sample importance-weighted bound',
    references: ['dreg', 'iwae'],
    discreteReferences: ['ovis', 'vimco', 'iwae-reinforce'],
    theta: 'w',
  },
  'inclusive-kl': {
    name: 'Inclusive KL',
    description: 'minus KL(posterior ‖ guide)',
    references: ['rws-dreg', 'rws'],
    discreteReferences: ['rws'],
    isLimit: true,
  },
  blend: {
    name: 'Blend',
    option: 'alpha',
    description: '(1 - α) × the K-sample bound + α × the wake update',
    references: ['dreg-alpha', { label: 'iwae and rws', path: '(1 - alpha) * w', score: '(2 * alpha - 1) * w' }],
  },
  'vr-iwae': {
    name: 'Rényi bound',
    option: 'renyi',
    description: 'the K-sample Rényi bound',
    references: ['vr-iwae-dreg', 'vr-iwae'],
    theta: VR_WEIGHT,
  },
  miwae: {
    name: 'Bound in groups',
    option: 'groups',
    description: 'the importance-weighted bound with K / M samples',
    references: [{ label: 'dreg in groups', path: 'softmax(logW, groups) ^ 2 / groups' }, 'miwae'],
    theta: GROUP_WEIGHT,
  },
  ciwae: {
    name: 'Combined bound',
    option: 'beta',
    description: 'β × the ELBO + (1 - β) × the K-sample bound',
    references: [{ label: 'reparam-stl and dreg', path: 'beta / K + (1 - beta) * w ^ 2' }, 'ciwae'],
    theta: CIWAE_WEIGHT,
  },
  jvi: {
    name: 'Jackknife',
    description: 'the first-order jackknife estimate of the log evidence',
    references: ['jvi'],
    theta: JVI_WEIGHT,
  },
  sleep: {
    name: 'Sleep',
    description: 'minus KL(posterior ‖ guide), averaged over data from the model',
    references: ['sleep'],
    discreteReferences: ['sleep'],
  },
  'wake-and-sleep': {
    name: 'Wake and sleep',
    description: 'half the wake update and half the sleep update',
    references: ['rws-sleep'],
    discreteReferences: ['rws-sleep'],
  },
  smc: {
    name: 'Filter’s bound',
    description: 'the mean log of a particle filter’s estimate of the evidence',
    references: ['aesmc-score'],
  },
};
