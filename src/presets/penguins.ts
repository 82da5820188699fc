// The 333 Palmer penguins whose sex is recorded (Gorman, Palmer Station LTER; CC0).

import type { ExperimentInput } from '../experiment/types.ts';
import { sum } from '../math/arrays.ts';
import source from './models/logistic-regression.stan?raw';
import { male, measurements } from './penguins.json';
import { type Preset, powersOfTwo, rounded } from './preset.ts';

/** An intercept, then each measurement in standard deviations from its mean. */
function designMatrix(): number[][] {
  const scales = measurements[0].map((_, column) => {
    const values = measurements.map((row) => row[column]);
    const mean = sum(values) / values.length;
    return { mean, sd: Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1)) };
  });
  return measurements.map((row) => [1, ...scales.map(({ mean, sd }, column) => rounded((row[column] - mean) / sd))]);
}

function problem(): ExperimentInput {
  return {
    model: { source },
    data: { N: male.length, D: 5, X: designMatrix(), y: male },
    estimators: ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws'],
    K: powersOfTwo(256),
    replicates: 4_000,
  };
}

// Each guide is at its best ELBO, rounded.
export const PENGUIN_PRESETS: readonly Preset[] = [
  {
    id: 'penguins',
    title: 'Palmer penguins, mean-field',
    description:
      'Logistic regression of 333 penguins’ sex on bill length and depth, flipper length and mass, with a mean-field ' +
      'guide near the best ELBO. The posterior is strongly correlated, so the weights stay uneven at every K.',
    experiment: () => ({
      ...problem(),
      values: { mean: [0.1, 0.5, 3.1, 0, 3.1], logStd: [-1.7, -1.7, -1.6, -1.7, -1.6] },
    }),
  },
  {
    id: 'penguins-full-rank',
    title: 'Palmer penguins, full-rank',
    description:
      'The same regression, with a full-rank guide near the best ELBO. It captures the correlations, so the weights are ' +
      'nearly equal and most slopes come close to their limits.',
    experiment: () => ({
      ...problem(),
      guide: 'full-rank',
      values: {
        mean: [0.1, 0.5, 3.2, 0, 3.1],
        lower: [-0.01, 0.03, 0.01, 0.03, -0.13, 0.11, 0.01, 0.02, 0.17, -0.32],
        logDiag: [-1.7, -1.5, -1.1, -1.1, -1.6],
      },
    }),
  },
];
