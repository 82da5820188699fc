import { describe, expect, test } from 'vitest';
import { range, sum } from '../../src/math/arrays.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { boundOf, rowOf, zScore } from '../support/problems.ts';
import { estimatorOf, loadCase, problemOf } from './cases.ts';

const reference = loadCase('discrete-mixture-enumerated');
const problem = problemOf(reference);
const { logits } = reference.phi;
const guide = logits.map((logit) => Math.exp(logit) / sum(logits.map(Math.exp)));
const tuples = (K) => (K === 0 ? [[]] : tuples(K - 1).flatMap((tuple) => logits.map((_, c) => [...tuple, c])));
const { cpu, gpu } = useBackends();

describe.each([cpu, gpu])('$name', (backend) => {
  describe.each(reference.byK)('at K = $K', ({ K, estimators: expected, bound }) => {
    const estimators = Object.keys(expected).map((name) => estimatorOf(name, reference.options));
    const each = (check) => {
      for (const [name, { mean, variance }] of Object.entries(expected)) {
        for (const parameter of Object.keys(mean)) check(name, parameter, mean[parameter], variance[parameter]);
      }
    };

    test('summing over every draw gives the exact means and variances', async () => {
      const outcomes = [];
      for (const tuple of tuples(K)) {
        const { gradients } = await backend.evaluate({ ...problem, estimators, classes: tuple.map((c) => c + 1) });
        outcomes.push({ gradients, probability: tuple.reduce((product, c) => product * guide[c], 1) });
      }
      each((name, parameter, mean, variance) => {
        const moment = (of) =>
          mean.map((_, n) =>
            sum(outcomes.map(({ gradients, probability }) => probability * of(gradients[name][parameter][n], n))),
          );
        const tolerance = backend.f64 ? 1e-10 : 1e-4;
        expect(
          relativeError(
            moment((value) => value),
            mean,
          ),
          name,
        ).toBeLessThan(tolerance);
        expect(
          relativeError(
            moment((value, n) => (value - mean[n]) ** 2),
            variance,
          ),
          name,
        ).toBeLessThan(tolerance);
      });
    });

    test('sampling gives them within Monte Carlo error', async () => {
      const replicates = 40_000;
      const result = await backend.run({ ...problem, estimators, K: [K], replicates });
      each((name, parameter, mean, variance) => {
        const row = rowOf(result, name, parameter);
        const [low, high] = row.totalVarianceInterval;
        for (const n of range(mean.length)) expect(zScore(row, replicates, mean[n], n), name).toBeLessThan(4.5);
        expect(Math.abs(row.totalVariance - sum(variance)), name).toBeLessThan(high - low);
      });
      const { mean, standardError } = boundOf(result, 'iwae');
      expect(Math.abs(mean - bound.value)).toBeLessThan(4 * standardError);
    });
  });

  test('Bernoulli latents, drawn one by one, have the exact ELBO gradient', async () => {
    const source = `
      parameters { array[2] int<lower=0, upper=1> z; }
      model { z ~ bernoulli(0.3); 1.5 ~ normal(z[1] + 2 * z[2], 1); }
      guide parameters { vector[2] a; }
      guide { z[1] ~ bernoulli_logit(a[1]); z[2] ~ bernoulli_logit(a[2] - z[1]); }`;
    const logBernoulli = (z, p) => Math.log(z ? p : 1 - p);
    const sigmoid = (x) => 1 / (1 + Math.exp(-x));
    const elbo = (a) =>
      sum(
        [0, 1].flatMap((first) =>
          [0, 1].map((second) => {
            const logQ = logBernoulli(first, sigmoid(a[0])) + logBernoulli(second, sigmoid(a[1] - first));
            const logP = logBernoulli(first, 0.3) + logBernoulli(second, 0.3) - 0.5 * (1.5 - first - 2 * second) ** 2;
            return Math.exp(logQ) * (logP - logQ);
          }),
        ),
      );
    const a = [0.4, -0.2];
    const result = await backend.run({
      model: { source },
      values: { a },
      estimators: ['reinforce-loo'],
      K: [8],
      replicates: 20_000,
    });
    for (const n of [0, 1]) {
      const slope = (elbo(a.with(n, a[n] + 1e-5)) - elbo(a.with(n, a[n] - 1e-5))) / 2e-5;
      expect(zScore(rowOf(result, 'reinforce-loo', 'a'), 20_000, slope, n)).toBeLessThan(4);
    }
  });
});

test('estimators with a path term are left out, with the reason', async () => {
  const result = await cpu.run({ ...problem, estimators: ['dreg', 'rws'], K: [2], replicates: 8 });
  expect(new Set(result.gradients.map(({ estimator }) => estimator))).toEqual(new Set(['rws']));
  expect(result.warnings).toEqual(['dreg was left out. A path term needs continuous latents, and "z" is discrete.']);
  expect(result.unavailable).toHaveLength(15);
  await expect(cpu.run({ ...problem, estimators: ['iwae'] })).rejects.toThrow(
    'none of these applies. iwae: A path term',
  );
});

test('a class out of range is refused', () =>
  expect(cpu.evaluate({ ...problem, estimators: ['rws'], classes: [0] })).rejects.toThrow('outside the range 1 to 5'));
