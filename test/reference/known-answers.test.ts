// Each answer is known by quadrature or in closed form, and stands for a mistake that is easy to make.
import { beforeAll, describe, expect, test } from 'vitest';
import { presetExperiment } from '../../src/index.ts';
import { useBackends } from '../support/backends.ts';
import { boundOf, oneGaussian, rowOf, zScore } from '../support/problems.ts';

const { cpu, gpu } = useBackends();
const replicates = 200_000;

function expectBound({ mean, standardError }, expected) {
  expect(Math.abs(mean - expected)).toBeLessThan(4 * standardError);
}

function expectVariance({ totalVariance, totalVarianceInterval: [low, high] }, expected) {
  // The whole width of a 95% interval is four standard errors.
  expect(Math.abs(totalVariance - expected)).toBeLessThan(high - low);
}

describe.each([cpu, gpu])('$name', (backend) => {
  describe('two samples of a scalar Gaussian', () => {
    const MOMENTS = [
      ['iwae-reinforce', 0.385846, 14.02308],
      ['vimco', 0.385846, 1.515908],
      ['ovis', 0.385846, 1.085499],
      ['iwae', 0.385846, 1.761017],
      ['dreg', 0.385846, 0.219531],
      ['stl', 0.692923, 0.440254],
      ['rws', 0.307077, 0.440254],
      ['rws-dreg', 0.307077, 0.068814],
      ['dreg-alpha', 0.692923 / 2, 0.440254 / 4],
    ];
    let result: Awaited<ReturnType<typeof cpu.run>>;
    beforeAll(async () => {
      result = await backend.run({ ...oneGaussian(), estimators: MOMENTS.map(([id]) => id), K: [2], replicates });
    });

    test.each(MOMENTS)('%s has mean %f and variance %f', (id, mean, variance) => {
      expect(zScore(rowOf(result, id, 'm'), replicates, mean)).toBeLessThan(4);
      expectVariance(rowOf(result, id, 'm'), variance);
    });

    test("DReG's squared weights do not reach θ", () => {
      expect(zScore(rowOf(result, 'dreg', 'mu'), replicates, 0.307077)).toBeLessThan(4);
    });

    test('the bound is -1.653474', () => expectBound(boundOf(result, 'iwae'), -1.653474));
  });

  test('weights are normalised within an example, not across the batch', async () => {
    const result = await backend.run({
      ...oneGaussian(),
      data: {},
      examples: { x: [1, 1] },
      estimators: ['iwae'],
      K: [2],
      replicates,
    });
    expectBound(boundOf(result, 'iwae'), -1.653474);
    expect(zScore(rowOf(result, 'iwae', 'm'), replicates, 0.385846)).toBeLessThan(4);
    expectVariance(rowOf(result, 'iwae', 'm'), 1.761017 / 2);
  });

  test('a leave-one-out baseline leaves its own sample out', async () => {
    const result = await backend.run({ ...oneGaussian(), estimators: ['reinforce-loo'], K: [2], replicates });
    expect(zScore(rowOf(result, 'reinforce-loo', 'm'), replicates, 1)).toBeLessThan(4);
  });

  test('ten probabilities of 0.1 and a uniform just under 1 pick the last class', async () => {
    const source = `
      parameters { int<lower=1, upper=10> z; }
      model { z ~ categorical(rep_vector(0.1, 10)); }
      guide parameters { vector[10] logits; }
      guide { z ~ categorical_logit(logits); }`;
    const { gradients } = await backend.evaluate({
      model: { source },
      estimators: ['sleep'],
      classes: [1],
      sleepNoise: [[1 - 2 ** -53]],
    });
    expect(gradients.sleep.logits.findIndex((score) => score > 0)).toBe(9);
  });

  test('STL is noisier than the reparameterised gradient when the guide is too narrow', async () => {
    const result = await backend.run({
      ...oneGaussian({ m: 0.5, s: 0.1 }),
      estimators: ['stl', 'reparam'],
      K: [1],
      replicates,
    });
    expectVariance(rowOf(result, 'stl', 'm'), 96.04);
    expectVariance(rowOf(result, 'reparam', 'm'), 0.04);
    expect(rowOf(result, 'reparam', 'm').signalFrom).toBe('reparam');
  });

  test('at the posterior, DReG is 0 and its SNR is undefined', async () => {
    const result = await backend.run({
      ...oneGaussian({ m: 0.5, s: Math.SQRT1_2 }),
      estimators: ['dreg'],
      K: [2],
      replicates: 1_000,
    });
    for (const parameter of ['m', 'logStd']) {
      expect(rowOf(result, 'dreg', parameter)).toMatchObject({
        mean: [0],
        variance: [0],
        snr: null,
        snrInterval: null,
        resolved: false,
      });
    }
    expect(boundOf(result, 'iwae').mean).toBeCloseTo(-1.515512, 6);
  });

  test('log weights near -1000 do not underflow', async () => {
    const source = 'parameters { real z; } model { z ~ std_normal(); target += -1000 - abs(z); }';
    const { bound, ess } = await backend.evaluate({ model: { source }, noise: [[0], [1], [2]] });
    expect(Math.abs(bound + 1000.691006)).toBeLessThan(1e-5);
    expect(ess).toBeCloseTo(1.958699, 5);
  });

  test('the bounds of eight schools close in on its evidence', async () => {
    const result = await backend.run({
      ...presetExperiment('eight-schools'),
      estimators: ['dreg'],
      K: [4096],
      replicates: 100,
    });
    expect(Math.abs(boundOf(result, 'iwae').mean + 31.311347)).toBeLessThan(0.01);
    expect(boundOf(result, 'elbo').mean).toBeLessThan(-31.6);
    expect(boundOf(result, 'eubo').mean).toBeGreaterThan(-31.311347);
  });
});
