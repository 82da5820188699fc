import { describe, expect, test } from 'vitest';
import { presetExperiment } from '../../src/index.ts';
import { dot, range, sum } from '../../src/math/arrays.ts';
import { verdictOn } from '../../src/studies/advise/verdict.ts';
import { useBackends } from '../support/backends.ts';
import { normals, oneGaussian, rowOf } from '../support/problems.ts';

const { all, cpu, gpu } = useBackends();
const fitOn = (backend, source, fields) => backend.run({ study: 'fit', model: { source }, ...fields });
const byName = ({ posterior }) => Object.fromEntries(posterior.map((row) => [row.name, row]));
const { model: schools, data: schoolData } = presetExperiment('eight-schools');

describe.each(all)('fit on $name', (backend) => {
  test('finds the evidence and the means of eight schools', async () => {
    const result = await fitOn(backend, schools.source, { data: schoolData });
    const { mu, tau } = byName(result);
    expect(Math.abs(result.logEvidence + 31.311347)).toBeLessThan(0.05);
    expect(Math.abs(mu.mean - 4.39682)).toBeLessThan(0.15);
    expect(Math.abs(tau.mean - 3.59771)).toBeLessThan(0.15);
    expect(result).toMatchObject({ quality: 'good', guide: 'full-rank', warnings: [] });
  });

  test('matches least squares with an uncentred predictor and an intercept in the tens of thousands', async () => {
    const N = 60;
    const x = range(N).map((n) => 1_960 + n);
    const y = normals(5)(3, N).map((noise, n) => -40_000 + 25 * x[n] + noise);
    const source = `data { int N; vector[N] x; vector[N] y; } parameters { real a; real b; real<lower=0> sigma; }
      transformed parameters { real precision = inv(square(sigma)); }
      model { target += -log(sigma); y ~ normal(a + b * x, sigma); }`;
    const { a, b, precision } = byName(await fitOn(backend, source, { data: { N, x, y } }));

    // Under this prior the coefficients have Student's t, and the precision a gamma, with N - 2 degrees of freedom.
    const [meanX, meanY] = [sum(x) / N, sum(y) / N];
    const centred = x.map((value) => value - meanX);
    const slope = dot(centred, y) / dot(centred, centred);
    const squares = sum(y.map((value, n) => (value - meanY - slope * centred[n]) ** 2));
    const variance = squares / (N - 4);
    const exact = [
      [a, meanY - slope * meanX, Math.sqrt(variance * (1 / N + meanX ** 2 / dot(centred, centred)))],
      [b, slope, Math.sqrt(variance / dot(centred, centred))],
      [precision, (N - 2) / squares, Math.sqrt(2 * (N - 2)) / squares],
    ];
    for (const [row, mean, sd] of exact) {
      expect(Math.abs(row.mean - mean), row.name).toBeLessThan(4 * row.standardError);
      expect(row.standardError / sd).toBeLessThan(0.015);
      expect(Math.abs(row.sd / sd - 1), row.name).toBeLessThan(0.04);
    }
    expect((b.q95 - b.q5) / 2 / Math.sqrt(squares / (N - 2) / dot(centred, centred))).toBeCloseTo(1.6716, 1);
  });
});

test.each([
  ['two modes', 'parameters { real z; } model { square(z) ~ normal(4, 0.5); }', 'more than one mode'],
  [
    'a funnel',
    'parameters { real v; vector[20] x; } model { v ~ normal(0, 5); x ~ normal(0, exp(v)); }',
    'Pareto k̂ is',
  ],
])('a posterior with %s is reported as poor', async (_, source, reason) => {
  const { quality, warnings } = await fitOn(cpu, source);
  expect(quality).toBe('poor');
  expect(warnings[0]).toContain(reason);
});

test('a written guide is trained, and its draws are equally weighted', async () => {
  const result = await gpu.run({ ...oneGaussian({ m: 20 }), study: 'fit', freeze: ['mu'], draws: 2_000 });
  const z = result.draws.map(([value]) => value);
  expect(result).toMatchObject({ guide: 'written', quality: 'good' });
  expect(result.logEvidence).toBeCloseTo(-1.515512, 3);
  expect(result.values.m).toBeCloseTo(0.5, 2);
  expect(Math.abs(sum(z) / z.length - 0.5)).toBeLessThan(4 * Math.sqrt(0.5 / z.length));
});

test.each([cpu, gpu])('an improper posterior is refused on $name', (backend) =>
  expect(fitOn(backend, 'parameters { real a; real b; } model { a ~ normal(0, 1); }')).rejects.toThrow('improper'),
);

test('a density that is nowhere finite is refused with its line', () =>
  expect(fitOn(cpu, 'parameters { real z; }\nmodel { z ~ normal(0, -exp(z)); }')).rejects.toThrow(
    /Line 2.*scale of normal/,
  ));

test('snr at the fitted values measures at the mean-field optimum of a correlated Gaussian', async () => {
  const source = 'parameters { real a; real b; } model { a ~ normal(3000, 1); b ~ normal(0.9 * a, sqrt(0.19)); }';
  const result = await gpu.run({ model: { source }, at: 'fitted', estimators: ['reparam'], K: [1] });
  expect(result.values.mean.map((value) => Number(value.toFixed(2)))).toEqual([3_000, 2_700]);
  for (const logStd of result.values.logStd) expect(Math.exp(2 * logStd)).toBeCloseTo(0.19, 3);
  expect(rowOf(result, 'reparam', 'mean').resolved).toBe(false);
});

describe('advise', () => {
  test('recommends DReG for the bound, rules STL out, and has raced it', async () => {
    const result = await gpu.run({
      study: 'advise',
      model: schools,
      data: schoolData,
      estimators: ['iwae', 'stl', 'dreg', 'iwae-reinforce', 'rws'],
      budget: 16,
    });
    expect(result.candidates.map(({ estimator, biased }) => [estimator, biased])).toEqual([
      ['dreg', false],
      ['iwae', false],
      ['iwae-reinforce', false],
      ['stl', true],
    ]);
    const { estimator, K, M } = result.recommendation;
    expect(estimator).toBe('dreg');
    expect(K * M).toBeLessThanOrEqual(16);
    expect(result.standings.filter(({ best }) => best).at(-1).estimator).toBe('iwae-reinforce');
  });

  test('says so when two candidates are the same estimator', async () => {
    const estimators = ['reparam', { id: 'custom', label: 'copy', path: '1 / K', score: '-1 / K', target: 'elbo' }];
    const race = await cpu.run({ ...oneGaussian(), study: 'train', estimators, steps: 50 });
    const racers = ['reparam', 'copy'].map((estimator) => ({
      estimator,
      K: 16,
      M: 1,
      noise: 1,
      noiseInterval: [0.8, 1.2],
    }));
    const result = verdictOn(racers, race, 'K is given', 50);
    expect(result.verdict).toBe('tied');
    expect(result.reason).toContain('cannot be told apart');
  });
});

test('a given log evidence holds at the fitted values only if θ is frozen', async () => {
  const at = { ...presetExperiment('le'), at: 'fitted', estimators: ['rws'], K: [64], replicates: 64 };
  expect((await cpu.run(at)).weights[0].logEvidence).toBeNull();
  expect((await cpu.run({ ...at, freeze: ['priorLogits'] })).weights[0].logEvidence).toBe(at.logEvidence);
});
