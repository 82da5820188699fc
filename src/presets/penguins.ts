// The 333 Palmer penguins whose sex is recorded (Gorman, Palmer Station LTER; CC0).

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

export const penguins: Preset = {
  id: 'penguins',
  title: 'Palmer penguins',
  description:
    'Logistic regression of 333 penguins’ sex on bill length and depth, flipper length and mass, with a mean-field ' +
    'guide near the best ELBO. The posterior is strongly correlated, so the weights stay uneven at every K.',
  experiment: () => ({
    model: { source },
    data: { N: male.length, D: 5, X: designMatrix(), y: male },
    // The optimum, to one decimal place.
    values: { mean: [0.1, 0.5, 3.1, 0, 3.1], logStd: [-1.7, -1.7, -1.6, -1.7, -1.6] },
    estimators: ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws'],
    K: powersOfTwo(256),
    replicates: 4_000,
  }),
};
