import type { ExperimentInput } from '../experiment/types.ts';
import { eightSchools } from './eight-schools.ts';
import correlated from './models/correlated-gaussian.stan?raw';
import normalGamma from './models/normal-gamma.stan?raw';
import twoModes from './models/two-modes.stan?raw';
import type { Preset } from './preset.ts';

export const ASCENT_PRESETS: readonly Preset[] = [
  {
    id: 'cavi-gaussian',
    title: 'Mean-field: a correlated Gaussian',
    description:
      'Each update moves one factor to its best, given the other. The means arrive, slowly if the correlation is strong. ' +
      'The correlation itself is lost, and each variance ends at 1 − ρ² where the truth is 1.',
    experiment: () => ({
      study: 'cavi',
      model: { source: correlated },
      data: { rho: 0.9 },
      values: { mean: [-2.5, 2.5], logStd: [-0.5, -0.5] },
    }),
  },
  {
    id: 'cavi-normal-gamma',
    title: 'Mean-field: normal-gamma',
    description:
      'A Gaussian with unknown mean and precision, as in Bishop’s textbook. The lab is told no form for the factors, ' +
      'and finds a Normal and a Gamma. They miss how the mean is less certain where the precision is low.',
    experiment: () => ({
      study: 'cavi',
      model: { source: normalGamma },
      data: { N: 5, x: [0.9, 1.2, 2.6, 0.1, 1.8], mu0: 0, lambda0: 0.5, a0: 1, b0: 1 },
      values: { mean: [-1, 1], logStd: [-1, -1] },
      sweeps: 8,
    }),
  },
  {
    id: 'cavi-two-modes',
    title: 'Mean-field: two modes',
    description:
      'Half of the posterior is in each mode. Mean-field locks onto the one that its start leads to, and pays log 2 = 0.69 ' +
      'nats of KL for the other. Drag the start to change which.',
    experiment: () => ({
      study: 'cavi',
      model: { source: twoModes },
      values: { mean: [-2, 0.3], logStd: [-0.5, -0.5] },
      sweeps: 6,
    }),
  },
  {
    id: 'cavi-eight-schools',
    title: 'Mean-field: eight schools',
    description:
      'Rubin’s hierarchical model, with ten free-form factors. They can be skewed, so they reach a higher ELBO than ' +
      'the best Gaussian mean-field guide. They still understate the large values of tau.',
    experiment: () => {
      const { model, data } = eightSchools.experiment() as ExperimentInput;
      return { study: 'cavi', model, data, sweeps: 5 };
    },
  },
];
