import source from './models/shifted-gaussian.stan?raw';
import type { Preset } from './preset.ts';

export const daudel: Preset = {
  id: 'daudel',
  title: 'Daudel: collapse in high dimensions',
  description:
    'The model is N(0, I) and the guide N(1, I), as in Daudel et al. 2023. As the dimension D grows, one weight takes ' +
    'over. The bound then lies near -D / 2 + √(2 D log K), and more samples barely help.',
  experiment: () => ({
    model: { source },
    data: { D: 1_000 },
    values: { m: 1 },
    estimators: ['reparam', 'iwae', 'rws', 'vr-iwae'],
    K: [1, 8, 64],
    replicates: 500,
    axis: { vary: 'dimension', name: 'D', values: [1, 3, 10, 30, 100, 300, 1_000] },
  }),
};
