// Bias, cosine, mean squared error and the other SNRs, against the exact moments of the Gaussian problem.
import { beforeAll, describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../src/index.ts';
import { dot, range, sum } from '../../src/math/arrays.ts';
import { paretoK } from '../../src/studies/pareto.ts';
import { useBackends } from '../support/backends.ts';
import { normals, oneGaussian, rowOf, slopeOf, zScore } from '../support/problems.ts';
import { loadCase, problemOf } from './cases.ts';

const reference = loadCase('snr-linear-gaussian');
const problem = { ...problemOf(reference), parameters: ['b'] };
const exact = (id, K) => reference.series[id].byK.find((entry) => entry.K === K).exact;
const { cpu, gpu } = useBackends();

/** Within twice the 95% interval, which is about four standard errors. */
function expectNear(row, field, truth) {
  const [low, high] = row[`${field}Interval`];
  expect(Math.abs(row[field] - truth), `${field} of ${row.estimator} at ${row.K}`).toBeLessThan(high - low);
  expect(high - low, `the interval of ${field}`).toBeLessThan(0.8 * truth);
}

describe('the whole catalogue on the Gaussian problem', () => {
  let result: Awaited<ReturnType<typeof cpu.run>>;
  beforeAll(async () => {
    const estimators = [...Object.keys(CATALOGUE), { id: 'ovis', gamma: 1, label: 'ovis-1' }];
    result = await gpu.run({ ...problem, estimators, K: [1, 4, 16, 64, 256], replicates: 10_000 });
  });

  test('the bias test flags just the estimators that are biased', () => {
    const flagged = new Set(result.gradients.filter(({ biased }) => biased).map(({ estimator }) => estimator));
    expect([...flagged].sort()).toEqual(['aesmc', 'ovis-1', 'rws', 'rws-dreg', 'stl']);
    expect([1, 4, 256].map((K) => rowOf(result, 'stl', 'b', K).biased)).toEqual([false, true, true]);
    expect(rowOf(result, 'dreg', 'b', 64)).toMatchObject({ biased: false, biasReference: 'iwae' });
    expect(rowOf(result, 'rws', 'b', 4).biasReference).toBe('rws-dreg at K = 256');
    expect(rowOf(result, 'rws', 'b', 256)).toMatchObject({ biased: null, bias: null, cosine: null });
  });

  test.each([4, 64])("STL's bias, cosine and mean squared error at K = %i", (K) => {
    const row = rowOf(result, 'stl', 'b', K);
    const [own, target, wake] = ['stl', 'iwae', 'rws'].map((id) => exact(id, K));
    expectNear(row, 'bias', Math.sqrt(dot(wake.mean, wake.mean)));
    expectNear(
      row,
      'cosine',
      dot(own.mean, target.mean) / Math.sqrt(dot(own.mean, own.mean) * dot(target.mean, target.mean)),
    );
    expectNear(row, 'meanSquaredError', sum(own.variance) + dot(wake.mean, wake.mean));
    expectNear(rowOf(result, 'dreg', 'b', K), 'meanSquaredError', sum(exact('dreg', K).variance));
  });

  test.each(['reparam', 'iwae', 'dreg'])('the coordinate and directional SNR of %s', (id) => {
    const { mean, variance } = exact(id, 64);
    const row = rowOf(result, id, 'b', 64);
    expectNear(
      row,
      'coordinateSnr',
      sum(mean.map((value, n) => Math.abs(value) / Math.sqrt(variance[n]))) / mean.length,
    );
    // This close to the optimum the noise is the same in every direction.
    const along = sum(variance) / mean.length;
    expectNear(row, 'directionalSnr', Math.sqrt((dot(mean, mean) + along) / (sum(variance) - along)));
  });

  test('VIMCO has its exact mean', () => {
    for (const d of range(20))
      expect(zScore(rowOf(result, 'vimco', 'b', 16), 10_000, exact('vimco', 16).mean[d], d)).toBeLessThan(4);
  });

  test('every slope is near the one that theory gives', () => {
    const claimed = result.slopes.filter(({ theory, slope }) => theory !== null && slope !== null);
    expect(claimed.length).toBeGreaterThan(17);
    for (const { estimator, slope, theory } of claimed) expect(Math.abs(slope - theory), estimator).toBeLessThan(0.12);
    expect(slopeOf(result, 'jvi', 'b').theory).toBeNull();
  });

  test('an estimator has no row where it does not exist', () => {
    const Ks = (id) => result.gradients.filter(({ estimator }) => estimator === id).map(({ K }) => K);
    expect([Ks('vimco')[0], Ks('miwae')[0], Ks('iwae-reinforce')[0]]).toEqual([4, 4, 1]);
  });

  test('the exact evidence is found, and the bounds close in on it from both sides', () => {
    expect(result.weights[0].logEvidence).toBeCloseTo(reference.logEvidence, 8);
    const at = (objective) => result.bounds.findLast((row) => row.objective === objective).mean - reference.logEvidence;
    expect(at('elbo') < at('iwae') && at('iwae') < 0 && 0 < at('eubo')).toBe(true);
  });

  test('a histogram has the mean and variance of its coordinate', () => {
    const { from, to, counts, outside } = result.gradientHistograms.find(
      (row) => row.estimator === 'reparam' && row.K === 4,
    );
    const centres = counts.map((_, bin) => from + ((bin + 0.5) * (to - from)) / counts.length);
    const mean = dot(counts, centres) / sum(counts);
    const truth = exact('reparam', 4);
    expect(sum(counts) + outside).toBe(4_096);
    expect(Math.abs(mean - truth.mean[0])).toBeLessThan(4 * Math.sqrt(truth.variance[0] / 4_096));
    // Cutting 0.5% from each tail of a normal takes 7.5% off its variance.
    const variance =
      dot(
        counts,
        centres.map((centre) => (centre - mean) ** 2),
      ) / sum(counts);
    expect(Math.abs(variance / (0.925 * truth.variance[0]) - 1)).toBeLessThan(4 * Math.sqrt(2 / 4_096));
  });
});

test('over many seeds, the bias test flags STL and passes DReG', async () => {
  const flags = { stl: 0, dreg: 0 };
  for (const seed of range(60)) {
    const result = await cpu.run({ ...problem, estimators: ['stl', 'dreg'], K: [16], replicates: 256, seed });
    for (const id of ['stl', 'dreg']) flags[id] += Number(rowOf(result, id, 'b').biased);
  }
  expect(flags).toEqual({ stl: 60, dreg: 0 });
});

test.each([cpu, gpu])("with a layered guide, DReG keeps IWAE's mean on $name", async (backend) => {
  const source = `
    parameters { real top; real z; }
    model { top ~ normal(0, 1); z ~ normal(top, 1); 2 ~ normal(z, 1); }
    guide parameters { real a; real b; }
    guide { top ~ normal(a, 1); z ~ normal(b * top + 0.5, 1); }`;
  const result = await backend.run({
    model: { source },
    values: { a: -0.3, b: 0.9 },
    estimators: ['dreg', 'stl'],
    K: [5],
    replicates: 400_000,
  });
  for (const parameter of ['a', 'b']) {
    const { biased, biasInterval, mean } = rowOf(result, 'dreg', parameter);
    expect(biased).toBe(false);
    expect(biasInterval[1]).toBeLessThan(0.15 * Math.abs(mean[0]));
    expect(rowOf(result, 'stl', parameter).biased).toBe(true);
  }
});

describe('Pareto k̂', () => {
  // Weights whose survival function is w^(-1 / k), at evenly spaced quantiles.
  const logWeights = (k) => Float64Array.from(range(10_000), (n) => -k * Math.log((n + 0.5) / 10_000));

  test.each([0.2, 0.7, 1.5])('finds a tail of %f', (k) =>
    expect(Math.abs(paretoK(logWeights(k)).value - k)).toBeLessThan(0.05),
  );

  test('is unchanged when every log weight moves by -1500', () => {
    const sample = Float64Array.from(normals(2)(2, 4_000));
    expect(paretoK(sample.map((value) => value - 1500)).value).toBeCloseTo(paretoK(sample).value, 8);
  });

  test('is 1 - (s / sd)² for a normal guide that is too narrow, and raises a warning', async () => {
    const { weights, warnings } = await gpu.run({ ...oneGaussian({ m: 0.5, s: 0.15 }), K: [64], replicates: 256 });
    expect(Math.abs(weights[0].paretoK - (1 - 0.15 ** 2 / 0.5))).toBeLessThan(
      weights[0].paretoKInterval[1] - weights[0].paretoKInterval[0],
    );
    expect(warnings).toEqual([expect.stringContaining('heavy tail')]);
  });
});
