import type { EstimatorRecord, Option } from './record.ts';
import { CIWAE_WEIGHT, GROUP_WEIGHT, JVI_WEIGHT, VR_WEIGHT } from './targets.ts';

const RISES = (): number => 0.5;
const FALLS = (): number => -0.5;

const FOR_ELBO = { theta: '1 / K', target: { phi: 'elbo', theta: 'elbo' }, slope: RISES } as const;
const FOR_BOUND = { theta: 'w', target: { phi: 'iwae', theta: 'iwae' } } as const;
const FOR_WAKE = {
  theta: 'w',
  target: { phi: 'inclusive-kl', theta: 'iwae' },
  ownMean: ['rws-dreg', 'rws'],
  slope: RISES,
} as const;

const FOR_FILTER = { path: 'w', theta: 'w', target: { phi: 'smc', theta: 'smc' } } as const;
const share = (initial: number): Option => ({ default: initial, least: 0, most: 1 });
const BASELINE = { baseline: { default: 0, least: -1e15, most: 1e15 } };
const GROUPS = { groups: { default: 4, least: 1, most: 1_048_576, integer: true } };
const FOR_RENYI = {
  citation: 'Daudel, Benton, Shi and Doucet 2023',
  theta: VR_WEIGHT,
  options: { renyi: share(0.5) },
  target: { phi: 'vr-iwae', theta: 'vr-iwae' },
  slope: RISES,
} as const;

const TUCKER = 'Tucker, Lawson, Gu and Maddison 2019';
const RAINFORTH = 'Rainforth et al. 2018';
const ROEDER = 'Roeder, Wu and Duvenaud 2017';
const MNIH = 'Mnih and Rezende 2016';

/** The order sets each estimator's colour, so new ones go last. */
export const CATALOGUE: Readonly<Record<string, EstimatorRecord>> = {
  reinforce: {
    ...FOR_ELBO,
    name: 'REINFORCE',
    summary: 'Pulls the guide toward samples in proportion to their log weight.',
    citation: 'Williams 1992',
    score: '(logW - baseline) / K',
    options: BASELINE,
  },
  reparam: {
    ...FOR_ELBO,
    name: 'Reparam',
    summary: 'Follows the slope of the log weight through each sample.',
    citation: 'Kingma and Welling 2014',
    path: '1 / K',
    score: '-1 / K',
  },
  'reparam-stl': {
    ...FOR_ELBO,
    name: 'Reparam-STL',
    summary: 'The reparameterised gradient without its score term, whose mean is zero.',
    citation: ROEDER,
    path: '1 / K',
  },
  iwae: {
    ...FOR_BOUND,
    name: 'IWAE',
    summary: 'The reparameterised gradient of the K-sample bound. Its signal for the guide fades as K grows.',
    citation: 'Burda, Grosse and Salakhutdinov 2016',
    path: 'w',
    score: '-w',
    slope: FALLS,
  },
  stl: {
    ...FOR_BOUND,
    name: 'STL',
    summary: 'IWAE without its score term. Quiet, but biased for K above 1.',
    citation: ROEDER,
    path: 'w',
    ownMean: [],
    slope: RISES,
  },
  dreg: {
    ...FOR_BOUND,
    name: 'DReG',
    summary: 'Reparameterises the score term of IWAE too, which squares the weights and keeps the mean.',
    citation: TUCKER,
    path: 'w ^ 2',
    slope: RISES,
  },
  rws: {
    ...FOR_WAKE,
    name: 'RWS',
    summary: 'The wake update of reweighted wake-sleep: fits the guide to its own weighted samples.',
    citation: 'Bornschein and Bengio 2015',
    score: 'w',
  },
  'rws-dreg': {
    ...FOR_WAKE,
    name: 'RWS-DReG',
    summary: 'The wake update, reparameterised.',
    citation: TUCKER,
    path: 'w * (1 - w)',
  },
  'dreg-alpha': {
    name: 'DReG(α)',
    summary: 'Blends DReG (α = 0) with RWS-DReG (α = 1). At α = 0.5 it is half of STL.',
    citation: TUCKER,
    path: '(1 - alpha) * w ^ 2 + alpha * w * (1 - w)',
    theta: 'w',
    options: { alpha: share(0.5) },
    target: { phi: 'blend', theta: 'iwae' },
    slope: RISES,
  },
  vimco: {
    ...FOR_BOUND,
    name: 'VIMCO',
    summary: "A score estimator whose baseline swaps each weight for the geometric mean of the others'.",
    citation: MNIH,
    score: '-log_sum_exp(log(1 - w), (sum(log(w)) - log(w)) / (K - 1)) - w',
    leastK: 2,
    slope: FALLS,
  },
  ovis: {
    ...FOR_BOUND,
    name: 'OVIS',
    summary: 'A score estimator whose SNR grows with K. It is unbiased at γ = 0, and adds γ times the wake update.',
    citation: 'Liévin, Dittadi, Christensen and Winther 2020',
    score: 'excess + gamma * (w + log1p(-1 / K))',
    options: { gamma: share(0) },
    leastK: 2,
    ownMean: [{ label: 'dreg and rws-dreg', path: 'w ^ 2 + gamma * w * (1 - w)' }],
    slope: RISES,
  },
  'reinforce-loo': {
    ...FOR_ELBO,
    name: 'REINFORCE-LOO',
    summary: 'REINFORCE with the mean of the other log weights as its baseline.',
    citation: 'Kool, van Hoof and Welling 2019',
    score: '(logW - mean(logW)) / (K - 1)',
    leastK: 2,
  },
  miwae: {
    name: 'MIWAE',
    summary: 'The mean of IWAE over M groups of K / M samples.',
    citation: RAINFORTH,
    path: GROUP_WEIGHT,
    score: `-${GROUP_WEIGHT}`,
    theta: GROUP_WEIGHT,
    options: GROUPS,
    target: { phi: 'miwae', theta: 'miwae' },
    slope: FALLS,
  },
  'vr-iwae': {
    ...FOR_RENYI,
    name: 'VR-IWAE',
    summary: 'IWAE with tempered weights: IWAE itself at 0, and the ELBO at 1.',
    path: VR_WEIGHT,
    score: `-${VR_WEIGHT}`,
    slope: ({ renyi }) => (renyi > 0 ? 0.5 : -0.5),
  },
  piwae: {
    name: 'PIWAE',
    summary: 'MIWAE for the guide, and IWAE on all K samples for the model.',
    citation: RAINFORTH,
    path: GROUP_WEIGHT,
    score: `-${GROUP_WEIGHT}`,
    theta: 'w',
    options: GROUPS,
    target: { phi: 'miwae', theta: 'iwae' },
    slope: FALLS,
  },
  'vr-iwae-dreg': {
    ...FOR_RENYI,
    name: 'VR-IWAE-DReG',
    summary: 'VR-IWAE, doubly reparameterised.',
    path: `renyi * ${VR_WEIGHT} + (1 - renyi) * ${VR_WEIGHT} ^ 2`,
  },
  'iwae-reinforce': {
    ...FOR_BOUND,
    name: 'IWAE-REINFORCE',
    summary: 'The plain score estimator of the K-sample bound.',
    citation: MNIH,
    score: 'bound - baseline - w',
    options: BASELINE,
    slope: () => -1.5,
  },
  ciwae: {
    name: 'CIWAE',
    summary: 'A share β of the ELBO, and the rest IWAE.',
    citation: RAINFORTH,
    path: CIWAE_WEIGHT,
    score: `-(${CIWAE_WEIGHT})`,
    theta: CIWAE_WEIGHT,
    options: { beta: share(0.5) },
    target: { phi: 'ciwae', theta: 'ciwae' },
    slope: ({ beta }) => (beta > 0 ? 0.5 : -0.5),
  },
  jvi: {
    name: 'JVI',
    summary: 'The jackknife of the K-sample bound. It is nearer the evidence, and is not a bound.',
    citation: 'Nowozin 2018',
    path: JVI_WEIGHT,
    score: `-(${JVI_WEIGHT})`,
    theta: JVI_WEIGHT,
    leastK: 2,
    target: { phi: 'jvi', theta: 'jvi' },
  },
  sleep: {
    name: 'Sleep',
    summary: 'Fits the guide to latents and data that are drawn from the model.',
    citation: 'Hinton, Dayan, Frey and Neal 1995',
    score: '1 / K',
    sleeps: true,
    target: { phi: 'sleep' },
    slope: RISES,
  },
  'rws-sleep': {
    name: 'RWS + sleep',
    summary: 'Reweighted wake-sleep with both of its updates for the guide: half wake and half sleep.',
    citation: 'Bornschein and Bengio 2015',
    score: 'w / 2',
    sleepShare: 0.5,
    theta: 'w',
    target: { phi: 'wake-and-sleep', theta: 'iwae' },
    slope: RISES,
  },
  aesmc: {
    ...FOR_FILTER,
    name: 'AESMC',
    citation: 'Le et al. 2018; Naesseth et al. 2018',
    summary: 'The reparameterised gradient of a particle filter’s bound, through the paths that survive.',
    filters: 'paths',
    bias: 'it leaves out the score of resampling',
    ownMean: [],
  },
  'aesmc-score': {
    ...FOR_FILTER,
    name: 'AESMC + score',
    citation: 'Le et al. 2018',
    summary: 'AESMC with the score of resampling, which removes its bias and adds much variance.',
    filters: 'score',
  },
};
