import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../src/estimators/catalogue.ts';
import { presetExperiment, snrAt } from '../../src/index.ts';
import { range, sum } from '../../src/math/arrays.ts';
import { Random, Stream } from '../../src/math/random.ts';
import { useBackends } from '../support/backends.ts';
import { flatten, relativeError } from '../support/compare.ts';
import { normals, oneGaussian } from '../support/problems.ts';
import { program } from './cases.ts';

const { all, cpu, gpu, gpuAsHardware } = useBackends();
const mean = (values) => sum(values) / values.length;
const train = (backend, fields, options) =>
  backend.run({ study: 'train', checkpoints: 2, yardstickK: 8, ...fields }, options);

function gaussian(D, examples) {
  const x = normals(3)(Math.SQRT2, examples, D).map((row) => row.map((value, d) => value + d));
  return { model: program('linear-gaussian'), data: { D }, examples: { x } };
}

/** Adam with DReG on oneGaussian, from derivatives worked out by hand. */
function adamByHand({ K, steps, rate, runSeed }) {
  const [values, means, squares] = [
    [0.25, 2, -0.5],
    [0, 0, 0],
    [0, 0, 0],
  ];
  for (let step = 0; step < steps; step++) {
    const [mu, m, logStd] = values;
    const s = Math.exp(logStd);
    const noise = range(K).map(
      (k) => new Random(1, Stream.guide, step).seek(k, 0, runSeed).fillNormal(new Float64Array(1))[0],
    );
    const z = noise.map((e) => m + s * e);
    const raw = z.map((own, k) => Math.exp(-((own - mu) ** 2 + (1 - own) ** 2 - noise[k] ** 2) / 2));
    const w = raw.map((own) => own / sum(raw));
    const path = z.map((own, k) => w[k] ** 2 * (mu + 1 - 2 * own + noise[k] / s));
    const gradient = [
      sum(z.map((own, k) => w[k] * (own - mu))),
      sum(path),
      sum(path.map((own, k) => own * s * noise[k])),
    ];
    for (const [n, g] of gradient.entries()) {
      means[n] = 0.9 * means[n] + 0.1 * g;
      squares[n] = 0.999 * squares[n] + 0.001 * g * g;
      values[n] +=
        (rate * means[n]) / (1 - 0.9 ** (step + 1)) / (Math.sqrt(squares[n] / (1 - 0.999 ** (step + 1))) + 1e-8);
    }
  }
  return values;
}

describe.each(all)('training on $name', (backend) => {
  test('takes the steps of Adam in every lane', async () => {
    const fields = {
      ...oneGaussian(),
      values: { mu: 0.25, m: 2, logStd: -0.5 },
      estimators: ['dreg'],
      K: [1, 21],
      steps: 40,
    };
    const { runs } = await train(backend, { ...fields, learningRates: [0.01, 0.05], seeds: [3, 9] });
    expect(runs).toHaveLength(8);
    for (const { K, learningRate: rate, seed: runSeed, values, kl } of runs) {
      const { mu, m, logStd } = values;
      expect(relativeError([mu, m, logStd], adamByHand({ K, steps: 40, rate, runSeed }))).toBeLessThan(
        backend.f64 ? 1e-12 : 1e-4,
      );
      const variance = Math.exp(2 * logStd);
      expect(kl).toBeCloseTo(variance + (m - (mu + 1) / 2) ** 2 - 0.5 - 0.5 * Math.log(2 * variance), 10);
    }
  });

  test('marks a lane that diverges, and leaves the others as they are alone', async () => {
    const source =
      'parameters { real z; } model { z ~ normal(0, 0.01); } guide parameters { real s; } guide { z ~ normal(0, s); }';
    const fields = { model: { source }, values: { s: 1 }, estimators: ['reparam'], K: [4], steps: 30, seeds: 2 };
    const mixed = await train(backend, { ...fields, learningRates: [0.001, 5] });
    const alone = await train(backend, { ...fields, learningRates: [0.001] });
    expect(mixed.runs.slice(2)).toMatchObject(range(2).map(() => ({ diverged: true, divergedAt: 2, bound: null })));
    expect(mixed.runs.slice(0, 2)).toEqual(alone.runs);
    expect(mixed.standings[0]).toMatchObject({ learningRate: 0.001, best: true, diverged: 0 });
    expect(mixed.warnings[0]).toMatch(/^2 of 4 runs diverged.*the scale of normal must be positive/);
  });
});

test('every estimator but the filters trains with minibatches, and the backends take the same steps', async () => {
  const estimators = Object.keys(CATALOGUE).filter((id) => !CATALOGUE[id].filters);
  const fields = {
    ...gaussian(2, 7),
    estimators,
    batchSize: 3,
    M: 2,
    K: [8],
    steps: 12,
    learningRates: [0.02],
    seeds: 2,
  };
  const [wanted, found] = [await train(cpu, fields), await train(gpu, fields)];
  expect(found.runs.map(({ estimator }) => estimator)).toEqual(estimators.flatMap((id) => [id, id]));
  for (const [n, { estimator, values, trace, bound }] of found.runs.entries()) {
    expect(relativeError(values, wanted.runs[n].values), estimator).toBeLessThan(1e-3);
    expect(bound).toBeCloseTo(wanted.runs[n].bound, 3);
    const [start] = found.checkpoints.filter((row) => row.estimator === estimator);
    expect(flatten(values.mu)).not.toEqual(flatten(start.values.mu));
    if (!estimator.includes('reinforce')) expect(trace.at(-1).elbo, estimator).toBeGreaterThan(trace[0].elbo);
  }
});

test('neither the length of a submit nor the size of a tile changes a run', async () => {
  const fields = { ...gaussian(3, 40), estimators: ['vimco', 'rws-sleep'], batchSize: 16, K: [24], steps: 6, seeds: 3 };
  const { runs } = await train(gpuAsHardware, fields);
  expect((await train(gpuAsHardware, fields, { submitMilliseconds: 0.05 })).runs).toEqual(runs);
  const profile = {
    lanes: 1,
    workgroupSize: 16,
    heldValues: 0,
    threadsToFill: 16,
    smallestSlice: 16,
    bufferBytes: 2_048,
  };
  const tiled = await train(gpuAsHardware, fields, { profile });
  expect(
    relativeError(
      tiled.runs.map(({ values }) => values),
      runs.map(({ values }) => values),
    ),
  ).toBeLessThan(1e-4);
});

test('values in the millions keep their digits on WebGPU', async () => {
  const fields = { ...oneGaussian(), data: { x: 3e6 + 1 }, values: { mu: 3e6, m: 3e6, logStd: 0 }, freeze: ['mu'] };
  const { runs } = await train(gpu, {
    ...fields,
    estimators: ['dreg'],
    K: [4],
    steps: 500,
    learningRates: [0.03],
    seeds: 1,
  });
  expect(runs[0].values.mu).toBe(3e6);
  expect(runs[0].values.m - 3e6).toBeCloseTo(0.5, 3);
});

test('the Gaussian optimum is recovered, and at K = 64 DReG ends nearer to it than IWAE', async () => {
  const D = 4;
  const problem = gaussian(D, 64);
  const settings = { batchSize: 4, K: [64], steps: 4_000, learningRates: [0.1], schedule: 'cosine', seeds: 16 };
  const { runs } = await train(gpu, { ...problem, ...settings, estimators: ['iwae', 'dreg'] });
  const mu = range(D).map((d) => mean(problem.examples.x.map((row) => row[d])));
  const optimum = {
    mu,
    A: range(D).map((i) => range(D).map((j) => (i === j ? 0.5 : 0))),
    b: mu.map((value) => value / 2),
    logStd: mu.map(() => Math.log(0.5) / 2),
  };
  const [iwae, dreg] = ['iwae', 'dreg'].map((id) =>
    runs
      .filter(({ estimator }) => estimator === id)
      .map(({ values }) => relativeError(values, optimum) * Math.max(...mu)),
  );
  expect(Math.max(...dreg)).toBeLessThan(0.1);
  expect(dreg.filter((distance, seed) => distance < iwae[seed])).toHaveLength(16);
});

test('wake-wake, wake-sleep, both, and VIMCO each learn the enumerated posterior of a mixture', async () => {
  const experiment = presetExperiment('race-mixture');
  const { priorLogits, means } = experiment.values;
  const { runs } = await train(gpu, {
    ...experiment,
    steps: 2_500,
    learningRates: [0.15],
    schedule: 'cosine',
    seeds: 2,
    checkpoints: 1,
  });
  const softmax = (logits) => logits.map((own) => 1 / sum(logits.map((other) => Math.exp(other - own))));
  expect(runs).toHaveLength(8);
  for (const { estimator, values } of runs) {
    const distances = experiment.examples.x.map((x) => {
      const posterior = softmax(means.map((own, c) => priorLogits[c] - (x - own) ** 2 / 2));
      return (
        sum(
          softmax(values.slope.map((slope, c) => slope * x + values.intercept[c])).map((q, c) =>
            Math.abs(q - posterior[c]),
          ),
        ) / 2
      );
    });
    expect(mean(distances), estimator).toBeLessThan(0.04);
    expect(values.means).toEqual(means);
  }
});

test('a checkpoint becomes an snr experiment at its values', async () => {
  const result = await train(cpu, { ...oneGaussian(), freeze: ['mu'], estimators: ['iwae'], steps: 20 });
  const last = result.checkpoints.at(-1);
  const run = result.runs.find(({ learningRate, seed }) => learningRate === last.learningRate && seed === last.seed);
  expect(snrAt(result.experiment, last)).toMatchObject({
    study: 'snr',
    values: run.values,
    parameters: ['m', 'logStd'],
  });
});

test.each([
  [{ freeze: ['mew'] }, 'freeze: the program has no model or guide parameter "mew"'],
  [{ freeze: ['mu', 'm', 'logStd'] }, 'There is nothing to train'],
  [{ stepScales: { m: -1 } }, 'stepScales.m: -1 is below'],
  [{ estimators: ['vimco'], K: [1] }, 'It needs a K that is at least 2'],
  [{ seeds: 4_096 }, '49,152 runs (estimators × values of K × learning rates × seeds); the limit is 4,096'],
  [{ replicates: 5 }, 'unknown field "replicates"'],
])('a race with %j is refused', (fields, message) =>
  expect(train(cpu, { ...oneGaussian(), ...fields })).rejects.toThrow(message),
);
