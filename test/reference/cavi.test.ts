import { describe, expect, test } from 'vitest';
import { presetExperiment } from '../../src/index.ts';
import { range } from '../../src/math/arrays.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { normals } from '../support/problems.ts';
import { loadCase, program } from './cases.ts';

const { cpu, gpu } = useBackends();
const ascend = (backend, source, rest) => backend.run({ study: 'cavi', model: { source }, ...rest });
const GAUSSIAN =
  'data { int D; vector[D] m; matrix[D, D] S; } parameters { vector[D] z; } model { z ~ multi_normal(m, S); }';
const rowOf = ({ comparison }, method, K = null) => comparison.find((row) => row.method === method && row.K === K);

function expectClimb({ elbo, quadratureErrors: errors }) {
  for (let n = 1; n < elbo.length; n++)
    expect(elbo[n - 1] - elbo[n], `update ${n + 1}`).toBeLessThanOrEqual(errors[n] + errors[n - 1]);
}

test.each(['cavi-gaussian-d2', 'cavi-gaussian-d5'])('every step of %s is matched', async (name) => {
  const { D, target, start, expected } = loadCase(name);
  const result = await ascend(cpu, GAUSSIAN, {
    data: { D, m: target.mean, S: target.covariance },
    values: start,
    sweeps: expected.steps.length / D,
  });
  expect(result.updates).toBe('exact');
  expect(result.startElbo).toBeCloseTo(expected.initial.elbo, 9);
  const got = result.steps.map(({ latent, mean, sd }, n) => [latent - 1, mean, Math.log(sd), result.elbo[n]]);
  expect(
    relativeError(
      got,
      expected.steps.map(({ coordinate: k, mean, logStd, elbo }) => [k, mean[k], logStd[k], elbo]),
    ),
  ).toBeLessThan(1e-10);
});

test('a unit Gaussian with correlation 0.9 gets variances of 0.19, which weighting repairs', async () => {
  const result = await cpu.run({ ...presetExperiment('cavi-gaussian'), sweeps: 60 });
  for (const { sd } of result.factors) expect(sd ** 2).toBeCloseTo(0.19, 10);
  expect(result.logEvidence - result.elbo.at(-1)).toBeCloseTo(0.830366, 6);
  expect(rowOf(result, 'mean-field').bound).toBeCloseTo(-0.830366, 1);
  expect(rowOf(result, 'full-rank').bound).toBeCloseTo(0, 3);
  const sds = [4, 32, 256].map((K) => rowOf(result, 'weighted', K).sd[0]);
  expect(sds).toEqual(sds.toSorted());
  expect(sds[2]).toBeGreaterThan(0.65);
});

test('a Gaussian random walk of 300 latents has exact updates, and anything else that large is refused', async () => {
  const source =
    'data { vector[300] y; } parameters { vector[300] z; } model { z[1] ~ normal(0, 1); z[2:] ~ normal(z[:299], 1); y ~ normal(z, 1); }';
  const rest = { data: { y: normals(1)(1, 300) } };
  const result = await ascend(cpu, source, rest);
  expect(result.factors[7].sd).toBeCloseTo(Math.sqrt(1 / 3), 12);
  expectClimb(result);
  await expect(ascend(cpu, source.replace('y ~ normal', 'y ~ cauchy'), rest)).rejects.toThrow('limit of 32. Use "fit"');
});

describe.each([cpu, gpu])('free-form factors on $name', (backend) => {
  test('find the Normal and the Gamma of the normal-gamma model, sweep by sweep', async () => {
    const { data, prior, start, expected, exact } = loadCase('cavi-normal-gamma');
    // The first update reads only the mean of tau, which this lognormal shares with the reference's start.
    const values = { mean: [start.muN, Math.log(start.aN / start.bN) - 0.5], logStd: [0, 0] };
    const result = await ascend(backend, program('normal-gamma').source, {
      data: { ...data, ...prior, N: data.x.length },
      values,
      sweeps: 10,
    });
    const { muN, lambdaN, aN, bN } = expected.fixedPoint;
    const [mu, tau] = result.factors;
    expect(result.updates).toBe('quadrature');
    for (const [got, want] of [
      [mu.mean, muN],
      [mu.sd ** -2, lambdaN],
      [(tau.mean / tau.sd) ** 2, aN],
      [tau.mean / tau.sd ** 2, bN],
      [result.logEvidence, exact.logEvidence],
    ])
      expect(got).toBeCloseTo(want, 3);
    // Until tau is updated, the ELBO is that of the other start.
    for (const [n, want] of expected.sweeps
      .flatMap(({ elboAfterMu, elbo }) => [elboAfterMu, elbo])
      .slice(1)
      .entries())
      expect(result.elbo[n + 1]).toBeCloseTo(want, 3);
    expectClimb(result);
  });

  test.each([
    [1e6, 1],
    [3, 1e-6],
    [-2e4, 1e-4],
  ])('follow a posterior to %d, with a scale of %d', async (centre, scale) => {
    const source =
      'data { real m; real s; } parameters { real a; real b; } model { a ~ student_t(5, m, s); b ~ normal(a, s); }';
    const result = await ascend(backend, source, {
      data: { m: centre, s: scale },
      values: { mean: [0, centre], logStd: [0, Math.log(scale)] },
      sweeps: 6,
    });
    const unit = await ascend(cpu, source, { data: { m: 0, s: 1 }, sweeps: 6 });
    expect((result.factors[0].mean - centre) / scale).toBeCloseTo(0, 3);
    expect(result.factors[0].sd / scale).toBeCloseTo(unit.factors[0].sd, 3);
    expect(result.elbo.at(-1)).toBeCloseTo(unit.elbo.at(-1), 3);
    expect(result.quadratureErrors.at(-1)).toBeLessThan(0.01);
    expectClimb(result);
  });

  test('lock onto the nearer of two modes, and pay log 2', async () => {
    const result = await backend.run(presetExperiment('cavi-two-modes'));
    expect(result.factors[0].mean).toBeCloseTo(1.5, 1);
    expect(result.logEvidence).toBeCloseTo(0, 3);
    expect(result.elbo.at(-1)).toBeCloseTo(-Math.LN2, 1);
    expectClimb(result);
  });

  test.each([3, 16])('agree with the exact updates in %d latents, within their stated error', async (D) => {
    const data = { D, m: normals(D)(2, D), S: range(D).map((i) => range(D).map((j) => 0.6 ** Math.abs(i - j))) };
    const exact = await ascend(cpu, GAUSSIAN, { data, sweeps: 2 });
    const result = await ascend(backend, GAUSSIAN.replace(/}$/, 'target += 1e-12 * tanh(z[1]); }'), {
      data,
      sweeps: 2,
    });
    expect(result.updates).toBe(D > 3 ? 'quasi-random' : 'quadrature');
    for (const [n, elbo] of exact.elbo.entries())
      expect(Math.abs(result.elbo[n] - elbo)).toBeLessThan(result.quadratureErrors[n]);
    expect(result.quadratureErrors.at(-1)).toBeLessThan(0.3);
    expect(
      relativeError(
        result.factors.map(({ mean, sd }) => [mean, sd]),
        exact.factors.map(({ mean, sd }) => [mean, sd]),
      ),
    ).toBeLessThan(1e-3);
  });
});

test('eight schools climbs past the Gaussian mean-field guide', async () => {
  const result = await gpu.run(presetExperiment('cavi-eight-schools'));
  expectClimb(result);
  expect(result.elbo.at(-1)).toBeGreaterThan(rowOf(result, 'mean-field').bound);
  expect(result.logEvidence).toBeCloseTo(-31.311347, 1);
  expect(result.warnings).toEqual([]);
});

test.each([
  ['parameters { real z; }', 'The posterior is improper'],
  ['parameters { real z; } model { target += tanh(z); }', 'The factor of z is improper'],
  ['parameters { int<lower=0, upper=1> z; }', 'this study needs continuous latents'],
])('%s is refused', (source, message) => expect(ascend(cpu, source)).rejects.toThrow(message));
