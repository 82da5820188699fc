import { describe, expect, test } from 'vitest';
import { presetExperiment, run } from '../../src/index.ts';
import { program } from '../reference/cases.ts';
import { oneGaussian, rowOf } from '../support/problems.ts';

const small = { K: [4], replicates: 200 };
const rowsAt = ({ gradients }, wanted) => gradients.filter(({ at }) => at === wanted).map(({ at, ...row }) => row);

describe('each point on an axis is the experiment run there alone', () => {
  const gaussian = (D) => ({
    model: program('linear-gaussian'),
    data: { D, x: [1, 2, 3].slice(0, D) },
    values: { b: new Array(D).fill(0.5) },
  });
  test.each([
    [
      'an option',
      { ...oneGaussian(), estimators: ['iwae', 'dreg-alpha'] },
      { vary: 'option', name: 'alpha', values: [0.75, 0] },
      { estimators: ['iwae', { id: 'dreg-alpha', alpha: 0.75 }] },
    ],
    [
      'groups',
      { ...oneGaussian(), estimators: ['piwae'] },
      { vary: 'groups', values: [2, 1, 3] },
      { estimators: [{ id: 'piwae', groups: 2 }] },
    ],
    [
      'a distance',
      oneGaussian({ m: 0.5 }),
      { vary: 'distance', values: [0.25, 0], direction: { m: 2 } },
      oneGaussian({ m: 1 }),
    ],
    [
      'a dimension',
      { ...gaussian(3), values: { b: 0.5 } },
      { vary: 'dimension', name: 'D', values: [2, 3] },
      gaussian(2),
    ],
  ])('for %s', async (_, base, axis, there) => {
    const swept = await run({ ...base, ...small, axis });
    expect(rowsAt(swept, axis.values[0])).toEqual((await run({ ...base, ...small, ...there })).gradients);
    expect(swept).toMatchObject({ replicates: 200, progress: 1 });
  });
});

test('by default a distance moves φ alone, the same way for every seed', async () => {
  const experiment = {
    ...oneGaussian(),
    estimators: ['reparam-stl'],
    ...small,
    axis: { vary: 'distance', values: [0, 1] },
  };
  const [first, second] = await Promise.all([1, 2].map((seed) => run({ ...experiment, replicates: 4_000, seed })));
  const elbos = (result) => result.bounds.filter(({ objective }) => objective === 'elbo');
  expect(first.weights[1].logEvidence).toBeCloseTo(first.weights[0].logEvidence, 12);
  expect(Math.abs(elbos(first)[1].mean - elbos(first)[0].mean)).toBeGreaterThan(10 * elbos(first)[1].standardError);
  expect(Math.abs(elbos(first)[1].mean - elbos(second)[1].mean)).toBeLessThan(6 * elbos(first)[1].standardError);
});

test('DReG(α) runs from DReG through half of STL to RWS-DReG', async () => {
  const result = await run({ ...presetExperiment('tucker-alpha'), K: [4], replicates: 64 });
  for (const [at, id, share] of [
    [0, 'dreg', 1],
    [0.5, 'stl', 0.5],
    [1, 'rws-dreg', 1],
  ]) {
    const [blend, end] = ['dreg-alpha', id].map((label) => rowOf({ gradients: rowsAt(result, at) }, label, 'b'));
    expect(blend.totalVariance / end.totalVariance).toBeCloseTo(share ** 2, 10);
  }
});

test('weights collapse as the dimension grows, and the lab says where', async () => {
  const axis = { vary: 'dimension', name: 'D', values: [1, 400] };
  const result = await run({ ...presetExperiment('daudel'), estimators: ['iwae'], K: [64], replicates: 100, axis });
  const { mean, standardError } = result.bounds.findLast(({ objective }) => objective === 'iwae');
  // The top log weight is -D / 2 + √D × the largest of 64 normals, whose mean is 2.3437. The others add about 0.1.
  expect(Math.abs(mean - (-200 + 20 * 2.3437 - Math.log(64)))).toBeLessThan(4 * standardError);
  expect(result.warnings).toEqual([expect.stringContaining('The weights have collapsed at D = 400:')]);
  expect(result.weights.map(({ logEvidence }) => Math.abs(logEvidence) < 1e-9)).toEqual([true, true]);
});

test.each([
  [
    { vary: 'option', name: 'alpah', values: [1] },
    'none of the estimators has the option "alpah". Did you mean "alpha"?',
  ],
  [
    { vary: 'option', name: 'alpha', values: [0, 2] },
    'At alpha = 2: estimators[0].alpha: expected a number from 0 to 1',
  ],
  [{ vary: 'option', values: [1] }, 'axis: a "name" goes with'],
  [{ vary: 'dimension', name: 'D', values: [1] }, 'axis.name: the data has no int "D"'],
  [
    { vary: 'distance', values: [1], direction: { n: 1 } },
    'axis.direction: the program has no model or guide parameter "n"',
  ],
  [{ vary: 'time', values: [1] }, 'axis.vary: expected "dimension" or'],
])('the axis %j is refused', (axis, message) =>
  expect(run({ ...oneGaussian(), estimators: ['dreg-alpha'], axis })).rejects.toThrow(message),
);
