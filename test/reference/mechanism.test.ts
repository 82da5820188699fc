import { expect, test } from 'vitest';
import { evaluate, presetExperiment } from '../../src/index.ts';
import { sum } from '../../src/math/arrays.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';

const { all } = useBackends();

test.each(all)('the arrows of the mechanism view add up to each estimator’s gradient, on $name', async (backend) => {
  const experiment = presetExperiment('mechanism');
  const { model, values, estimators } = experiment;
  const { samples, estimates } = await backend.run(experiment);
  const noise = samples.map(({ at }) => at.map((z, n) => (z - values.mean[n]) / Math.exp(values.logStd[n])));
  const { gradients } = await evaluate({ model, values, estimators, noise });
  expect(estimates).toHaveLength(estimators.length);
  for (const { estimator, path, score } of estimates) {
    const total = [0, 1].map((axis) => sum([...path, ...score].map((term) => term[axis])));
    expect(relativeError(total, gradients[estimator].mean), estimator).toBeLessThan(1e-4);
  }
});
