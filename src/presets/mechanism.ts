import source from './models/banana.stan?raw';
import type { Preset } from './preset.ts';

export const mechanism: Preset = {
  id: 'mechanism',
  title: 'What each estimator does with a sample',
  description:
    'A curved posterior, a Gaussian guide q, and K samples from it. Each arrow is one sample’s share of the gradient in ' +
    'the guide’s mean. Choose an estimator, drag q, and change K.',
  experiment: () => ({
    study: 'mechanism',
    model: { source },
    values: { mean: [-0.8, 1.6], logStd: [-0.1, -0.1] },
    // Near the mean log weight, so that REINFORCE's pulls and pushes both show.
    estimators: [{ id: 'reinforce', baseline: -2.5 }, 'reparam', 'iwae', 'stl', 'dreg', 'rws', 'dreg-alpha'],
    seed: 2,
  }),
};
