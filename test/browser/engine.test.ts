// How the GPU backend cuts work up, and what it does when samples go wrong.
import { describe, expect, test } from 'vitest';
import { PROFILES, presetExperiment } from '../../src/index.ts';
import { range } from '../../src/math/arrays.ts';
import { program } from '../reference/cases.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { boundOf, normals, oneGaussian, rowOf } from '../support/problems.ts';

const { cpu, gpu, gpuAsHardware, all, call } = useBackends();
const estimators = [
  'reinforce',
  'reparam',
  'iwae',
  'dreg',
  'rws',
  'rws-dreg',
  'vimco',
  { id: 'miwae', groups: 3 },
  'sleep',
];
const tablesOf = ({ timing, ...tables }) => tables;
const TINY_BUFFERS = {
  ...PROFILES.software,
  heldValues: 3,
  threadsToFill: 64,
  smallestSlice: 16,
  bufferBytes: 4_096,
};

/** An amortised guide, small enough that `sleep` compiles quickly. */
const amortised = {
  model: program('linear-gaussian'),
  data: { D: 5 },
  examples: { x: normals(2)(1.4, 64, 5) },
  values: { A: normals(3)(0.2, 5, 5), b: normals(4)(0.2, 5) },
};

function expectAgreement(got, want, tolerance = 1e-4) {
  expect(got.gradients.length).toBe(want.gradients.length);
  for (const [n, { estimator, K, mean, variance }] of want.gradients.entries()) {
    // A mean near zero still averages estimates of about one deviation. Each of those adds up terms that are √K
    // times larger, and keeps about 1e-6 of them as rounding.
    const deviation = Math.sqrt(Math.max(...variance));
    const scale = Math.max(deviation, 0.01 * deviation * Math.sqrt(K));
    expect(relativeError(got.gradients[n].mean, mean, scale), `${estimator} at ${K}`).toBeLessThan(tolerance);
    expect(relativeError(got.gradients[n].variance, variance, deviation * scale), `${estimator} at ${K}`).toBeLessThan(
      10 * tolerance,
    );
  }
  for (const table of ['bounds', 'ess']) {
    for (const [n, { mean }] of want[table].entries())
      expect(relativeError(got[table][n].mean, mean)).toBeLessThan(tolerance / 10);
  }
}

describe('the same seed gives the same result as the CPU', () => {
  const draw = normals(1);
  const experiments = {
    'at uneven K': {
      ...presetExperiment('eight-schools'),
      estimators,
      K: [1, 3, 10, 333],
      replicates: 75,
      seed: 2 ** 32 - 1,
    },
    'for a batch of examples': {
      ...amortised,
      estimators,
      batchSize: 7,
      K: [2, 9],
      replicates: 40,
    },
    'over several blocks of replicates': { ...oneGaussian(), estimators, K: [3], replicates: 70_001 },
    'at the largest K': { ...oneGaussian({ s: 1.2 }), estimators, K: [1_048_576], replicates: 3 },
    'with a discrete latent': { ...presetExperiment('le'), K: [2, 9], replicates: 40 },
    'with the most latents': {
      model: { source: 'parameters { vector[2048] z; } model { z ~ normal(0, 1); }' },
      values: { mean: draw(0.01, 2048), logStd: draw(0.01, 2048) },
      estimators,
      K: [5],
      replicates: 9,
    },
  };
  test.each(Object.entries(experiments))('%s', async (_, experiment) => {
    const want = await cpu.run(experiment);
    for (const backend of [gpu, gpuAsHardware]) expectAgreement(await backend.run(experiment), want);
  });

  test('when rows, examples and samples all outgrow the buffers', async () => {
    const experiment = {
      ...oneGaussian(),
      data: {},
      examples: { x: draw(1, 9) },
      estimators,
      K: [2, 9_001],
      replicates: 5,
    };
    expectAgreement(await gpu.run(experiment, { profile: TINY_BUFFERS }), await cpu.run(experiment));
  });

  test('when the log density is near -70,000', async () => {
    const N = 100_000;
    const data = { N, D: 2, X: draw(1, N, 2), y: draw(1, N).map((value) => Number(value > 0)) };
    const problem = {
      model: program('logistic-regression'),
      data,
      values: { logStd: [-5, -5] },
      estimators: ['dreg'],
      noise: draw(1, 8, 2),
    };
    const [got, want] = [await gpu.evaluate(problem), await cpu.evaluate(problem)];
    // One f32 step of the total is 0.008. What may remain is each row's own rounding, half a step of log 2, which
    // does not average out here because all rows have nearly the same logit.
    for (const [k, logW] of want.logW.entries()) expect(Math.abs(got.logW[k] - logW)).toBeLessThan(N * 2 ** -25);
    expect(relativeError(got.gradients.dreg.mean, want.gradients.dreg.mean)).toBeLessThan(1e-4);
  });

  test.each([5, 60])('when the data is in the millions and its spread is 1, with %i groups', async (J) => {
    const source = `
      data { int N; int J; array[N] int group; vector[N] year; vector[N] y; }
      parameters { vector[J] level; real trend; real<lower=0> sigma; real shift; }
      transformed parameters { vector[J] mixed = level + sigma * tanh(shift); }
      model { y ~ normal(mixed[group] + trend * year, sigma); }`;
    const N = 3 * J;
    const year = range(N).map((n) => 2000 + n / 7);
    const data = {
      N,
      J,
      group: range(N).map((n) => (n % J) + 1),
      year,
      y: draw(1, N).map((noise, n) => 5e6 + 1000 * year[n] + noise),
    };
    const values = { mean: [...new Array(J).fill(5e6), 1000, 0, 0], logStd: [...new Array(J).fill(-1), -9, -3, -2] };
    const experiment = { model: { source }, data, values, estimators: ['iwae', 'dreg'], K: [4], replicates: 50 };
    expectAgreement(await gpu.run(experiment), await cpu.run(experiment));
  });

  test('when the guide is narrow and far from the origin', async () => {
    const source = 'parameters { real z; } model { z ~ normal(1e6, 1e-3); }';
    const experiment = {
      model: { source },
      values: { mean: [1e6 + 1e-4], logStd: [-6.8] },
      estimators,
      K: [8],
      replicates: 100,
    };
    expectAgreement(await gpu.run(experiment), await cpu.run(experiment));
  });
});

test.each([gpu, gpuAsHardware])(
  'the length of a submit cannot change a bit of the result on $name',
  async (backend) => {
    const experiment = { ...amortised, estimators, batchSize: 3, K: [1, 7, 300], replicates: 70 };
    const short = await backend.run(experiment, { submitMilliseconds: 0.05 });
    expect(tablesOf(await backend.run(experiment, { submitMilliseconds: 2_000 }))).toEqual(tablesOf(short));
  },
);

test('a smaller K sees the first samples of a larger one', async () => {
  const [alone, inSweep] = await Promise.all(
    [[8], [8, 64]].map((K) => cpu.run({ ...oneGaussian(), K, replicates: 20 })),
  );
  expect(rowOf(inSweep, 'iwae', 'm', 8)).toEqual(rowOf(alone, 'iwae', 'm', 8));
});

test('memory does not grow with the replicates, and is all given back after a stop', async () => {
  const outcomes = await call(async ({ lab, device }, problem) => {
    const outcomes = [];
    for (const replicates of [1e6, 1e9]) {
      const live = new Map();
      device.createBuffer = (descriptor) => {
        const buffer = GPUDevice.prototype.createBuffer.call(device, descriptor);
        live.set(buffer, descriptor.size);
        buffer.destroy = () => live.delete(buffer) && GPUBuffer.prototype.destroy.call(buffer);
        return buffer;
      };
      const stop = new AbortController();
      const outcome = { snapshots: 0 };
      const onSnapshot = () => {
        outcome.snapshots++;
        outcome.bytes = [...live.values()].reduce((total, size) => total + size);
        stop.abort(new Error('stopped'));
      };
      outcome.ending = await lab
        .run({ ...problem, replicates }, { device, signal: stop.signal, onSnapshot })
        .catch((error) => error.message);
      outcomes.push({ ...outcome, left: live.size });
    }
    delete device.createBuffer;
    return outcomes;
  }, oneGaussian());
  expect(outcomes[0]).toMatchObject({ snapshots: 1, ending: 'stopped', left: 0 });
  expect(outcomes[1]).toEqual(outcomes[0]);
});

test('a change of values, data, K or seed compiles no shader', async () => {
  const experiment = { ...oneGaussian(), replicates: 8 };
  const changed = { ...oneGaussian({ m: 3, s: 2 }), data: { x: -4 }, K: [5, 77], seed: 9, replicates: 50 };
  await gpu.run(experiment);
  const compiled = await call(async ({ lab, device }, changed) => {
    let compiled = 0;
    device.createShaderModule = (descriptor) =>
      ++compiled && GPUDevice.prototype.createShaderModule.call(device, descriptor);
    await lab.run(changed, { device, profile: lab.PROFILES.software });
    delete device.createShaderModule;
    return compiled;
  }, changed);
  expect(compiled).toBe(0);
});

test('a program too long for a shader is refused at once, or moves to the CPU if that is allowed', async () => {
  const source = `
    parameters { vector[1000] z; }
    model { z ~ std_normal(); }
    guide parameters { real a; }
    guide { z[1] ~ std_normal(); for (t in 2:1000) z[t] ~ normal(a * tanh(z[t - 1] + z[1]), 1); }`;
  const experiment = { model: { source }, K: [2], replicates: 8 };
  await expect(gpu.run(experiment)).rejects.toThrow(
    'limit of 8,000 statements for a shader. The CPU backend can run it.',
  );
  const { environment, warnings } = await gpu.run(experiment, { fallBack: true });
  expect([environment.backend, warnings[0]]).toEqual(['cpu', expect.stringContaining('It ran on the CPU instead.')]);
});

describe.each(all)('faulty samples on $name', (backend) => {
  const model = { source: 'parameters { real sigma; }\nmodel { 1 ~ normal(0, sigma); }' };
  const values = { mean: [1.5], logStd: [0] };

  test('are left out, counted and traced to their line', async () => {
    const result = await backend.run({ model, values, estimators: ['dreg'], K: [1, 2, 500], replicates: 200 });
    expect(result.warnings[0]).toMatch(
      /^Line 2, column 13: the scale of normal must be positive\. Up to 200 of 200 replicates/,
    );
    expect(rowOf(result, 'dreg', 'mean', 500)).toMatchObject({ mean: [null], variance: [null], snr: null });
    expect(boundOf(result, 'iwae', 500).mean).toBeNull();
    expect(Number.isFinite(rowOf(result, 'dreg', 'mean', 1).mean[0])).toBe(true);
  });

  test('are an error in evaluate', async () => {
    await expect(backend.evaluate({ model, values, noise: range(6).map((k) => [-k / 3]) })).rejects.toThrow(
      /Line 2, column 13: the scale/,
    );
  });

  test('include a log weight that overflows', async () => {
    const source = 'parameters { real z; } model { target += -exp(exp(3 * z)); }';
    const { warnings } = await backend.run({ model: { source }, K: [4], replicates: 100 });
    expect(warnings[0]).toMatch(/^A log weight was not finite\. Up to \d\d of 100/);
  });
});

test('one kernel from states to moments gives what the three kernels do', async () => {
  const experiment = { ...oneGaussian(), estimators: ['reinforce', 'iwae', 'dreg'], K: [1, 5], replicates: 4_321 };
  const apart = await gpu.run(experiment, { profile: { ...PROFILES.software, heldOutputs: 0 } });
  const fused = await gpu.run(experiment);
  expectAgreement(fused, apart, 1e-5);
  expect(fused.histograms).toEqual(apart.histograms);
});
