import { describe, expect, test } from 'vitest';
import { chooseAncestors } from '../../src/cpu/resample.ts';
import { check, presetExperiment } from '../../src/index.ts';
import { range, sum } from '../../src/math/arrays.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { boundOf, normals, rowOf, zScore } from '../support/problems.ts';
import { allCases, loadCase, program } from './cases.ts';

const { cpu, gpu, gpuAsHardware, all } = useBackends();
const problemOf = ({ T, data, theta, phi }) => ({
  model: program('state-space'),
  data: { T, ...data },
  values: { ...theta, ...phi },
});
const reference = loadCase('state-space-k4');
const small = problemOf(reference);
const means = ({ gradients }) => gradients.map(({ mean }) => mean);

describe.each(all)('on $name', (backend) => {
  test.each(allCases().filter(({ kind }) => kind === 'smc'))(
    '$name is matched, given its noise and ancestors',
    async (own) => {
      const { eps, ancestors, expected, K } = own;
      const got = await backend.evaluate({
        ...problemOf(own),
        estimators: ['aesmc'],
        ancestors,
        noise: range(K).map((k) => eps.map((row) => row[k])),
      });
      for (const [mine, theirs] of [
        [got.logW, expected.logW],
        [got.bound, expected.logZHat],
        [got.ess, expected.ess],
        ...Object.entries(expected.gradients.aesmc).map(([name, value]) => [got.gradients.aesmc[name], value]),
      ])
        expect(relativeError(mine, theirs)).toBeLessThan(backend.f64 ? 1e-10 : 1e-4);
    },
  );
});

describe.each(
  ['multinomial', 'stratified', 'systematic'].flatMap((resampling) => [
    { resampling },
    { resampling, essThreshold: 0.6 },
  ]),
)('with %j', (settings) => {
  test.each([
    [cpu.name, cpu, 4],
    [gpu.name, gpu, 4],
    [gpuAsHardware.name, gpuAsHardware, 37],
  ])('the estimate of the evidence is unbiased on %s', async (_, backend, K) => {
    const input = {
      ...small,
      ...settings,
      parameters: ['qA'],
      estimators: ['aesmc'],
      K: [K],
      replicates: K > 4 ? 256 : 4_096,
    };
    const result = await backend.run(input);
    const [{ mean, standardError }] = result.filterEvidence;
    expect(result.weights[0].logEvidence).toBeCloseTo(reference.exact.logEvidence, 9);
    expect(Math.abs(mean - reference.exact.logEvidence)).toBeLessThan(3.5 * standardError);
    expect(standardError).toBeLessThan(0.05);
    // Among many runs, some rounding would pick another ancestor.
    const few = { ...input, replicates: 4 };
    expect(relativeError(means(await backend.run(few)), means(await cpu.run(few)))).toBeLessThan(1e-4);
  });
});

test('ten weights of 0.1 and a uniform just under 1 pick the last particle', () => {
  const ancestors = new Uint32Array(10);
  chooseAncestors('systematic', new Float64Array(10).fill(0.1), new Float64Array(10), 1 - 2 ** -53, ancestors);
  expect(ancestors[9]).toBe(9);
});

test('a filter that never resamples is IWAE, with its bound and its gradient', async () => {
  const result = await cpu.run({ ...small, essThreshold: 0, estimators: ['iwae', 'aesmc'], K: [3], replicates: 8_000 });
  for (const name of ['a', 'qA', 'logStd']) {
    const [iwae, aesmc] = ['iwae', 'aesmc'].map((id) => rowOf(result, id, name));
    expect(zScore(aesmc, 4_000, iwae.mean[0]), name).toBeLessThan(4);
  }
  expect(boundOf(result, 'smc').mean).toBeCloseTo(boundOf(result, 'iwae').mean, 0);
});

test.each([cpu, gpu])('with the score of resampling, the mean is the slope of the bound, on $name', async (backend) => {
  // With two steps and two particles, the sum over ancestors is short, and the noise can be averaged by hand.
  const [x, values] = [[0.2, 2.5], { a: 0.9, c: 1, qA: 0.9, qC: 0, qB: 0 }];
  const draws = normals(1)(1, 100_000, 4);
  const boundAt = (qB) =>
    sum(
      draws.map(([e1, e2, ...later]) => {
        const weightOf = (mean, e, seen) =>
          Math.exp(-0.5 * ((qB + e) ** 2 - e * e + (seen - mean - qB - e) ** 2)) / Math.sqrt(2 * Math.PI);
        const w = [e1, e2].map((e) => weightOf(0, e, x[0]));
        const next = (parent, k) => weightOf(0.9 * (qB + [e1, e2][parent]), later[k], x[1]);
        return (
          Math.log(sum(w) / 2) +
          sum(
            [0, 1].flatMap((i) =>
              [0, 1].map((j) => ((w[i] * w[j]) / sum(w) ** 2) * Math.log((next(i, 0) + next(j, 1)) / 2)),
            ),
          )
        );
      }),
    ) / draws.length;
  const slope = (boundAt(1e-4) - boundAt(-1e-4)) / 2e-4;
  const result = await backend.run({
    model: small.model,
    data: { T: 2, x },
    values,
    parameters: ['qB'],
    estimators: ['aesmc', 'aesmc-score'],
    K: [2],
    replicates: 50_000,
  });
  const [paths, score] = ['aesmc', 'aesmc-score'].map((id) => rowOf(result, id, 'qB'));
  expect(zScore(score, 50_000, slope)).toBeLessThan(4);
  expect(zScore(paths, 50_000, slope)).toBeGreaterThan(20);
  expect([paths.biased, score.biased]).toEqual([true, false]);
});

describe('a local level, written over whole vectors', () => {
  function levelProblem(T, centre = 0) {
    const y = normals(3)(1, T).map((value, t) => centre + value + 2 * Math.sin(t / 9));
    let [mean, variance, logEvidence] = [centre, 4, 0];
    for (const seen of y) {
      logEvidence -= 0.5 * (Math.log(2 * Math.PI * (variance + 1)) + (seen - mean) ** 2 / (variance + 1));
      mean += ((seen - mean) * variance) / (variance + 1);
      variance = variance / (variance + 1) + 0.25;
    }
    const values = { logStdLevel: Math.log(0.5), logStd: Math.log(0.5) };
    return {
      logEvidence,
      input: {
        model: program('local-level'),
        data: { T, y, firstMean: centre, firstStd: 2 },
        values,
        estimators: ['aesmc'],
        resampling: 'systematic',
      },
    };
  }

  test.each([
    [60, 4_096, 0.1],
    [10_000, 64, 150],
    [6, 65_536, 0.02],
  ])('of %d steps has a tight bound with %d particles', async (T, K, gap) => {
    const { input, logEvidence } = levelProblem(T);
    const result = await gpu.run({ ...input, K: [K], replicates: 16 });
    expect(result.weights[0].logEvidence).toBeCloseTo(logEvidence, 6);
    expect(Math.abs(boundOf(result, 'smc').mean - logEvidence)).toBeLessThan(gap);
  });

  test('gives the same gradients around a million as around 0', async () => {
    const [near, far] = await Promise.all(
      [0, 1e6].map((centre) =>
        gpu.run({ ...levelProblem(20, centre).input, estimators: ['aesmc', 'dreg'], K: [4], replicates: 64 }),
      ),
    );
    expect(relativeError(means(far), means(near))).toBeLessThan(1e-3);
  });

  test('is refused where one run cannot fit', async () => {
    await expect(cpu.run({ ...levelProblem(10_000).input, K: [65_536] })).rejects.toThrow('the limit is 200,000,000');
    await expect(cpu.run({ ...levelProblem(5).input, K: [65_537] })).rejects.toThrow('limit of 65,536 particles');
    await expect(cpu.run(levelProblem(10_001).input)).rejects.toThrow('up to 10,000 steps');
  });
});

test.each(all)(
  'a long guide is one loop, with the gradients of the same guide written out, on $name',
  async (backend) => {
    const input = {
      ...small,
      data: { T: 24, x: normals(1)(1, 24) },
      noise: normals(2)(1, 3, 24),
      estimators: ['iwae', 'dreg', 'rws'],
    };
    const source = small.model.source.replace('qA * z[t - 1]', 'qA * z[t - 1] + 0 * z[1]');
    expect(
      relativeError(await backend.evaluate(input), await cpu.evaluate({ ...input, model: { source } })),
    ).toBeLessThan(backend.f64 ? 1e-10 : 1e-4);
    expect(check({ ...input, data: { T: 2_000, x: new Array(2_000).fill(0) } }).wgsl.length).toBeLessThan(
      1.1 * check(input).wgsl.length,
    );
  },
);

test.each([
  [
    'a * z[t - 1]',
    'a * z[t - 1] + z[1]',
    'Line 17, column 3: this reads "z" at more than one step and the step before it',
  ],
  ['c * z[t]', 'c * mean(z)', 'Line 18, column 3: this reads "z"'],
  ['qA * z[t - 1]', 'qA * z[max(1, t - 2)]', 'Line 28, column 3: this reads "z"'],
  [
    'for (t in 1:T) x[t]',
    'real s = 0; for (t in 1:T) s += z[t]; for (t in 1:T) x[t]',
    'carries only the state from step to step',
  ],
])('%s as %s is no sequence, and the line says why', (from, to, reason) => {
  const { unavailable } = check({ ...small, model: { source: small.model.source.replace(from, to) } });
  expect(unavailable.find(({ estimator }) => estimator === 'aesmc').reason).toContain(reason);
});

test('a branch on the step, and a transformed parameter, give the same filter', async () => {
  const source = small.model.source
    .replace(
      /model {[^}]*}/,
      'transformed parameters { vector[T] seen = c * z; } model { for (t in 1:T) { if (t == 1) z[t] ~ normal(0, exp(logStdTrans)); else z[t] ~ normal(a * z[t - 1], exp(logStdTrans)); } x ~ normal(seen, exp(logStdObs)); }',
    )
    .replace(
      /guide {[^}]*}/,
      'guide { for (t in 1:T) z[t] ~ normal((t > 1 ? qA * z[t - 1] : 0) + qC * x[t] + qB, exp(logStd)); }',
    );
  const [plain, other] = await Promise.all(
    [small.model, { source }].map((model) =>
      cpu.run({ ...small, model, estimators: ['aesmc'], K: [5], replicates: 8 }),
    ),
  );
  expect(relativeError(means(other), means(plain))).toBeLessThan(1e-10);
});

test('training Naesseth’s proposal closes most of the bootstrap filter’s gap, alike on both backends', async () => {
  const race = {
    ...presetExperiment('race-naesseth'),
    estimators: ['aesmc'],
    seeds: 1,
    checkpoints: 1,
  };
  const [
    {
      runs: [onGpu],
    },
    {
      runs: [onCpu],
    },
  ] = [await gpu.run(race), await cpu.run(race)];
  const [before, after] = await Promise.all(
    [race.values, onGpu.values].map((values) =>
      cpu.run({
        model: race.model,
        data: race.data,
        values,
        parameters: ['mu'],
        estimators: ['aesmc'],
        K: [4],
        replicates: 1_000,
      }),
    ),
  );
  const gapOf = (result) => result.weights[0].logEvidence - boundOf(result, 'smc').mean;
  expect(gapOf(after)).toBeGreaterThan(0);
  expect(gapOf(after)).toBeLessThan(0.1 * gapOf(before));
  expect(Math.abs(onGpu.bound - boundOf(after, 'smc').mean)).toBeLessThan(0.3);
  expect(Math.abs(onGpu.bound - onCpu.bound)).toBeLessThan(0.3);
});
