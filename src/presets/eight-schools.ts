import source from './models/eight-schools.stan?raw';
import { type Preset, powersOfTwo } from './preset.ts';

export const eightSchools: Preset = {
  id: 'eight-schools',
  title: 'Eight schools',
  description:
    'Rubin’s 1981 hierarchical model, with a mean-field guide near the best ELBO. The guide is too narrow in the ' +
    'tails, so a few weights are very large and the slopes fall short of their limits.',
  experiment: () => ({
    model: { source },
    data: { J: 8, y: [28, 8, -3, 7, -1, 1, 18, 12], sigma: [15, 10, 16, 11, 9, 11, 10, 18] },
    // The optimum, to one decimal place. At the optimum itself the ELBO's gradient would have no signal.
    values: {
      mean: [4.5, 0.8, 0.3, 0.1, -0.1, 0.1, -0.2, -0.1, 0.3, 0.1],
      logStd: [1.1, -0.3, 0, -0.1, 0, -0.1, -0.1, -0.1, -0.1, 0],
    },
    estimators: ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws'],
    K: powersOfTwo(256),
    replicates: 20_000,
    // By quadrature over tau, with the rest integrated exactly.
    logEvidence: -31.311347,
  }),
};
