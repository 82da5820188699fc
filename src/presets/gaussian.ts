// The Gaussian problem of Rainforth et al. 2018, which later papers took over.

import type { ExperimentInput } from '../experiment/types.ts';
import { range, sum } from '../math/arrays.ts';
import { Random, Stream } from '../math/random.ts';
import source from './models/linear-gaussian.stan?raw';
import { type Preset, powersOfTwo, rounded } from './preset.ts';

const D = 20;
const EXAMPLES = 1_024;

/** The problem with mu, A and b at their optimum, plus normal noise of this size. */
export function gaussianProblem(perturbation = 0.01): ExperimentInput {
  const random = new Random(2018, Stream.preset).seek(0);
  const normal = (): number[] => [...random.fillNormal(new Float64Array(D))];
  const perturbed = (values: number[]): number[] =>
    normal().map((noise, d) => rounded(values[d] + perturbation * noise));
  const trueMean = normal();
  const x = range(EXAMPLES).map(() => normal().map((noise, d) => rounded(trueMean[d] + Math.SQRT2 * noise)));
  const mu = range(D).map((d) => sum(x.map((example) => example[d])) / EXAMPLES);
  return {
    model: { source },
    data: { D },
    examples: { x },
    batchSize: 1,
    values: {
      mu: perturbed(mu),
      A: range(D).map((row) => perturbed(range(D).map((column) => (row === column ? 0.5 : 0)))),
      b: perturbed(mu.map((value) => value / 2)),
      logStd: range(D).map(() => rounded(0.5 * Math.log(2 / 3))),
    },
    parameters: ['mu', 'b'],
    K: powersOfTwo(1_024),
    replicates: 10_000,
  };
}

export const GAUSSIAN_PRESETS: readonly Preset[] = [
  {
    id: 'rainforth',
    title: 'Rainforth: tighter bounds, weaker signal',
    description:
      'The 20-dimensional Gaussian problem of Rainforth et al. 2018, near its optimum. More samples tighten the IWAE ' +
      'bound and help the model’s gradient, but drown the guide’s. DReG has the same mean, and its SNR rises instead.',
    experiment: () => ({ ...gaussianProblem(), estimators: ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws'] }),
  },
  {
    id: 'rainforth-groups',
    title: 'Rainforth: samples in groups',
    description:
      'A budget of 256 samples, split into M groups. The guide’s SNR grows with M, because both more groups and ' +
      'smaller ones help it. PIWAE gets that for the guide and keeps the tight bound for the model.',
    experiment: () => ({
      ...gaussianProblem(),
      estimators: ['iwae', 'miwae', 'piwae', 'ciwae'],
      K: [256],
      replicates: 2_000,
      axis: { vary: 'groups', values: [1, 4, 16, 64, 256] },
    }),
  },
  {
    id: 'rainforth-distance',
    title: 'Rainforth: far from the optimum',
    description:
      'The guide’s offset b moves away from its optimum by this much in every coordinate. IWAE’s weak signal is a ' +
      'trouble near the optimum. Far from it the weights collapse, and every estimator has signal to spare.',
    experiment: () => ({
      ...gaussianProblem(0),
      estimators: ['reparam', 'iwae', 'stl', 'dreg'],
      K: [4, 64],
      axis: { vary: 'distance', values: [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3], direction: { b: 1 } },
    }),
  },
  {
    id: 'tucker',
    title: 'Tucker: doubly reparameterised',
    description:
      'The same Gaussian problem, as in Tucker et al. 2019. STL has the best SNR, and fails the bias test: its mean ' +
      'is the bound’s gradient plus the wake update. DReG passes, and its variance falls as 1 / K³.',
    experiment: () => ({ ...gaussianProblem(), estimators: ['iwae', 'stl', 'dreg', 'rws', 'rws-dreg'] }),
  },
  {
    id: 'tucker-alpha',
    title: 'Tucker: from DReG to wake-sleep',
    description:
      'DReG(α) runs from DReG at α = 0 to RWS-DReG at α = 1. At α = 0.5 it is half of STL: the same SNR, with a ' +
      'quarter of the variance.',
    experiment: () => ({
      ...gaussianProblem(),
      estimators: ['stl', 'dreg', 'rws-dreg', 'dreg-alpha'],
      K: [2, 16],
      axis: { vary: 'option', name: 'alpha', values: [0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1] },
    }),
  },
  {
    id: 'lievin',
    title: 'Liévin: scores without reparameterising',
    description:
      'The same Gaussian problem, as in Liévin et al. 2020, with estimators that need no derivative of the model. ' +
      'VIMCO’s SNR falls with K like IWAE’s. With a better baseline, OVIS’s rises like DReG’s.',
    experiment: () => ({
      ...gaussianProblem(),
      estimators: ['iwae', 'dreg', 'vimco', 'ovis', 'iwae-reinforce'],
      replicates: 4_000,
    }),
  },
];
