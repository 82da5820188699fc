import { beforeAll, describe, expect, test } from 'vitest';
import { range, sum } from '../../src/math/arrays.ts';
import { useBackends } from '../support/backends.ts';
import { boundOf, rowOf, slopeOf, zScore } from '../support/problems.ts';
import { loadCase, problemOf } from './cases.ts';

const reference = loadCase('snr-linear-gaussian');
const problem = { ...problemOf(reference), parameters: ['mu', 'b'] };
const estimators = ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws', 'rws-dreg'];
const series = [...estimators, 'iwae:mu'].map((name) => ({ name, id: name.split(':')[0], ...reference.series[name] }));
const { cpu, gpu, gpuAsHardware } = useBackends();

describe.each([gpu, gpuAsHardware])('10,000 replicates on $name', (backend) => {
  const replicates = 10_000;
  let result: Awaited<ReturnType<typeof cpu.run>>;
  beforeAll(async () => {
    result = await backend.run({ ...problem, estimators, K: reference.Ks, replicates });
  });

  test.each(series)('$name has the exact means and variances', ({ id, parameter, byK }) => {
    for (const { K, exact, monteCarlo, replicates: theirs } of byK) {
      const row = rowOf(result, id, parameter, K);
      for (const d of range(reference.D)) {
        if (exact.variance[d] < 1e-20) {
          expect([row.mean[d], row.variance[d]]).toEqual([0, 0]);
          continue;
        }
        // With about 2,000 comparisons in all, 4.5 standard errors is passed by chance once in a hundred seeds.
        expect(zScore(row, replicates, exact.mean[d], d)).toBeLessThan(4.5);
        const standardError = monteCarlo.varianceSe[d] * Math.sqrt(theirs / replicates);
        expect(Math.abs(row.variance[d] - exact.variance[d]) / standardError).toBeLessThan(4.5);
      }
    }
  });

  test.each([
    ['iwae', 'b', -0.498],
    ['dreg', 'b', 0.469],
    ['iwae', 'mu', 0.499],
  ])('the slope of %s in %s is %f', (id, parameter, expected) => {
    const { slope, range: span } = slopeOf(result, id, parameter);
    expect(span).toEqual([16, 1024]);
    expect(Math.abs(slope - expected)).toBeLessThan(0.03);
  });

  test('the bound has its exact mean', () => {
    for (const [n, K] of reference.Ks.entries()) {
      const { mean, standardError } = boundOf(result, 'iwae', K);
      expect(Math.abs(mean - reference.expectedBound.exact[n])).toBeLessThan(4 * standardError);
    }
  });
});

test('IWAE alone does not flatten at the noise floor', async () => {
  const result = await gpu.run({ ...problem, estimators: ['iwae'], K: reference.Ks, replicates: 1_000 });
  const last = rowOf(result, 'iwae', 'b', 1024);
  expect(last.signalFrom).toBe('dreg');
  expect(last.snrInterval[1]).toBeLessThan(0.1 / Math.sqrt(1_000));
  expect(Math.abs(slopeOf(result, 'iwae', 'b').slope + 0.498)).toBeLessThan(0.03);
  expect(new Set(result.gradients.map((row) => row.estimator))).toEqual(new Set(['iwae']));
});

test.each([10, 16])(
  'from %i replicates, a signal that is not resolved gets an upper bound and no figure',
  async (replicates) => {
    const rows = [];
    for (const seed of range(200)) {
      rows.push(rowOf(await cpu.run({ ...problem, estimators: ['iwae'], K: [1], replicates, seed }), 'iwae', 'b'));
    }
    const unresolved = rows.filter(({ resolved }) => !resolved);
    expect(unresolved.length).toBeGreaterThan(0);
    for (const row of unresolved) expect(row).toMatchObject({ snr: null, snrInterval: [0, expect.any(Number)] });
    const [truth] = reference.series.iwae.snr;
    expect(rows.filter(({ snrInterval: [low, high] }) => low <= truth && truth <= high).length).toBeGreaterThan(180);
  },
);

test('95% intervals cover the exact SNR, variance and slope', async () => {
  const covered = { snr: [], variance: [], slope: [] };
  const covers = ([low, high], truth) => Number(low <= truth && truth <= high);
  for (const seed of range(100)) {
    const result = await cpu.run({ ...problem, estimators, K: [4, 16], replicates: 320, seed });
    for (const { id, parameter, snr, noise } of series) {
      for (const n of [1, 2]) {
        const row = rowOf(result, id, parameter, reference.Ks[n]);
        covered.snr.push(covers(row.snrInterval, snr[n]));
        covered.variance.push(covers(row.totalVarianceInterval, noise[n] ** 2));
      }
      covered.slope.push(covers(slopeOf(result, id, parameter).interval, Math.log(snr[2] / snr[1]) / Math.log(4)));
    }
  }
  for (const [name, outcomes] of Object.entries(covered)) {
    expect(sum(outcomes) / outcomes.length, name).toBeGreaterThan(0.9);
    expect(sum(outcomes) / outcomes.length, name).toBeLessThan(0.99);
  }
});
