import { describe, expect, test } from 'vitest';
import { CATALOGUE, evaluate, run } from '../../src/index.ts';
import { loadCase, problemOf, program } from '../reference/cases.ts';
import { useBackends } from '../support/backends.ts';
import { flatten, relativeError } from '../support/compare.ts';
import { normals, oneGaussian, rowOf, zScore } from '../support/problems.ts';

const reference = loadCase('linear-gaussian-d3-k64');
const { gradients: expected } = reference.expected;
const onNoise = { ...problemOf(reference), noise: reference.eps };
const custom = (fields) => ({ id: 'custom', ...fields });
const { cpu, gpu, all } = useBackends();

describe.each(all)("a user's estimator on $name", (backend) => {
  test('that is DReG gives the built-in numbers', async () => {
    const experiment = { ...problemOf(reference), K: [1, 5, 32], replicates: 100 };
    const figures = ({ gradients }) => gradients.map(({ estimator, signalFrom, ...rest }) => rest);
    const typed = await backend.run({ ...experiment, estimators: [custom({ path: 'w * w' })] });
    const builtIn = await backend.run({ ...experiment, estimators: ['dreg'] });
    expect(figures(typed).map(({ mean, variance }) => [mean, variance])).toEqual(
      figures(builtIn).map(({ mean, variance }) => [mean, variance]),
    );
    expect(typed.gradients.every(({ biased }) => biased === false)).toBe(true);
  });

  test('matches the reference when it is written another way', async () => {
    const written = {
      dreg: { path: 'exp(2 * (logW - log_sum_exp(logW)))' },
      stl: { path: '1 / 2 * w + exp(log_softmax(logW)) / 2' },
      'rws-dreg': { path: 'w - w ^ 2' },
      'reinforce-loo': { score: '(logW - (sum(logW) - logW) / (K - 1)) / K', target: 'elbo' },
      ovis: { score: 'g * log(1 - 1 / K) - log(1 - w) - (1 - g) * w', g: reference.options.ovisGamma },
      piwae: {
        path: 'w / sum(w, groups) / groups',
        score: '-exp(logW - log_sum_exp(logW, groups)) / groups',
        groups: reference.options.groups,
      },
    };
    const estimators = Object.entries(written).map(([label, fields]) => custom({ label, ...fields }));
    const { gradients } = await backend.evaluate({ ...onNoise, estimators });
    for (const id of Object.keys(written)) {
      for (const parameter of ['mu', 'b', 'logStd']) {
        expect(relativeError(gradients[id][parameter], expected[id][parameter]), id).toBeLessThan(
          backend.f64 ? 1e-10 : 1e-4,
        );
      }
    }
  });

  test('that leaves its domain is reported, and does not spoil the others', async () => {
    const result = await backend.run({
      ...oneGaussian(),
      estimators: ['iwae', custom({ score: 'log(logW)' })],
      K: [4],
      replicates: 50,
    });
    expect(result.warnings).toEqual([expect.stringMatching(/coefficient was not finite\. Up to 50 of 50/)]);
    expect([rowOf(result, 'custom', 'm').mean[0], typeof rowOf(result, 'iwae', 'm').mean[0]]).toEqual([null, 'number']);
  });
});

test.each([
  [{ path: 'w * ww' }, 'The path formula of "custom", column 5: unknown variable "ww". Did you mean "w"?'],
  [{ score: 'w +' }, 'The score formula of "custom", column 4: expected an expression'],
  [{ path: 'w; target += 1' }, 'expected an operator but found ";"'],
  [{ path: 'softmax(logW, 3)' }, 'may also take the option "groups"'],
  [{ path: 'rep_vector(w, 2)' }, 'must be an int'],
  [{ path: 1 }, 'estimators[0].path: expected a formula as text'],
  [{ theta: 'w' }, 'needs a "path" or a "score" formula'],
  [{ path: 'w', targte: 'elbo' }, 'Did you mean "target"?'],
  [{ path: 'w', target: 'kl' }, 'estimators[0].target: unknown target "kl"'],
])('the estimator %j is refused', (fields, message) =>
  expect(run({ ...oneGaussian(), estimators: [custom(fields)] })).rejects.toThrow(message),
);

test('in f32, every estimator keeps its digits at K = 1,048,576', async () => {
  const experiment = { ...oneGaussian({ s: 1.2 }), estimators: Object.keys(CATALOGUE), K: [2 ** 20], replicates: 1 };
  const [got, want] = [await gpu.run(experiment), await cpu.run(experiment)];
  for (const id of Object.keys(CATALOGUE)) {
    const [ours, truth] = [got, want].map(({ gradients }) =>
      gradients.filter((row) => row.estimator === id && row.parameter !== 'mu').map(({ mean }) => mean),
    );
    // DReG and OVIS are near 1e-6 here, so an absolute tolerance would not see them.
    expect(relativeError(ours, truth, 0), id).toBeLessThan(1e-3);
  }
});

test.each(['near-one', 'far'])(
  'in f32, the leave-one-out estimators keep their digits in the %s case',
  async (name) => {
    const hard = loadCase(`linear-gaussian-${name}-d3-k7`);
    const estimators = ['vimco', 'ovis', 'jvi', 'reinforce-loo'];
    const { gradients } = await gpu.evaluate({ ...problemOf(hard), estimators, noise: hard.eps });
    for (const id of estimators)
      expect(
        relativeError(gradients[id].b, hard.expected.gradients[id === 'ovis' ? 'ovis-gamma0' : id].b, 0),
      ).toBeLessThan(1e-4);
  },
);

test('a constant baseline takes a multiple of the mean score off REINFORCE', async () => {
  const estimators = [
    { id: 'reinforce', baseline: -7 },
    { id: 'iwae-reinforce', baseline: -7 },
  ];
  const { gradients } = await evaluate({ ...onNoise, estimators });
  const meanScore = expected['reparam-stl'].b.map((path, d) => path - expected.reparam.b[d]);
  expect(
    relativeError(
      gradients.reinforce.b,
      expected.reinforce.b.map((value, d) => value + 7 * meanScore[d]),
    ),
  ).toBeLessThan(1e-9);
  expect(
    relativeError(
      gradients['iwae-reinforce'].b,
      expected['iwae-reinforce'].b.map((value, d) => value + 7 * 64 * meanScore[d]),
    ),
  ).toBeLessThan(1e-9);
});

describe('sleep', () => {
  describe.each([cpu, gpu])('on $name', (backend) => {
    const sleepOn = (source, rest) =>
      backend.run({ model: { source }, estimators: ['sleep'], K: [16], replicates: 4_000, ...rest });

    test('pulls an automatic guide toward the prior, on the unconstrained scale', async () => {
      const source = `
        data { int N; vector[N] y; }
        parameters { real a; real<lower=0> rate; }
        transformed parameters { real scale = 1 / rate; }
        model { a ~ normal(2, 1); rate ~ exponential(1); for (n in 1:N) y[n] ~ normal(a, scale); }`;
      for (const guide of ['mean-field', 'full-rank']) {
        const row = rowOf(
          await sleepOn(source, { guide, data: { N: 20_000, y: normals(1)(1, 20_000) } }),
          'sleep',
          'mean',
        );
        // The mean of the log of an exponential is minus Euler's constant.
        for (const [n, mean] of [2, -0.5772157].entries()) expect(zScore(row, 4_000, mean, n)).toBeLessThan(4);
      }
    });

    test('draws the data that the guide reads, and has no θ gradient', async () => {
      const result = await sleepOn(program('linear-gaussian').source, {
        data: { D: 1, x: [100] },
        values: { mu: [1] },
      });
      // With A = 0, b = 0 and unit scale, the gradient in A is E[z x] = 2.
      expect(zScore(rowOf(result, 'sleep', 'A'), 4_000, 2)).toBeLessThan(4);
      expect(rowOf(result, 'sleep', 'mu')).toBeUndefined();
    });
  });

  test.each([
    ['parameters { real z; } model { target += -z * z; }', '"target +=" does not say how to draw'],
    ['parameters { real z; } model { }', 'the model has no "~" for all of "z"'],
    ['parameters { real<lower=0> z; } model { z ~ normal(0, 1); }', 'the support of normal does not match "z"'],
    ['parameters { real z; } model { z ~ normal(0, 1); z ~ normal(1, 1); }', '"z" is drawn twice'],
    ['parameters { real a; real b; } model { b ~ normal(a, 1); a ~ normal(0, 1); }', '"a" is read before it is drawn'],
    ['parameters { real z; } model { z ~ cauchy(0, 1); }', 'cannot draw from cauchy'],
  ])('is unavailable for %s', async (source, reason) => {
    const { unavailable } = await run({ model: { source }, K: [1], replicates: 1 });
    expect(unavailable.filter(({ estimator }) => estimator.includes('sleep'))).toEqual(
      ['sleep', 'rws-sleep'].map((estimator) => ({ estimator, reason: expect.stringContaining(reason) })),
    );
  });
});

describe("a check of someone else's gradients", () => {
  const check = async (gradients, intended) =>
    (await evaluate({ ...onNoise, compare: { gradients, intended } })).comparison;
  const scaled = (factor, { b, logStd }) => ({
    b: b.map((value) => factor * value),
    logStd: logStd.map((value) => factor * value),
  });

  test('says when they are the intended estimator', async () => {
    expect(await check(expected.dreg, 'dreg')).toMatchObject({
      verdict: 'The gradients match dreg.',
      matches: ['dreg'],
    });
  });

  test('names the estimator that they really are', async () => {
    const { verdict, distances } = await check(expected.stl, 'dreg');
    expect(verdict).toMatch(/^The gradients are [\d.]+% from dreg\. They match stl\.$/);
    const difference = expected.stl.b.map((value, d) => value - expected.dreg.b[d]);
    expect(distances.find(({ estimator }) => estimator === 'dreg').errors.b).toBeCloseTo(
      Math.hypot(...difference) / Math.hypot(...expected.dreg.b),
      6,
    );
  });

  test('sees the sign of a loss, and a sum in place of a mean', async () => {
    expect((await check(scaled(-1, expected.dreg), 'dreg')).verdict).toContain(
      'They are -1 times dreg. The lab gives ascent directions',
    );
    expect((await check(scaled(64, expected.reparam), 'reparam')).verdict).toContain('They are 64 times reparam.');
  });

  test('says which parameter is at fault', async () => {
    const { verdict, matches } = await check(
      { b: expected.dreg.b, mu: flatten(expected.dreg.mu).toReversed() },
      'dreg',
    );
    expect([verdict, matches]).toEqual([expect.stringContaining('b matches dreg; mu matches none'), []]);
  });

  test.each([
    [{ bb: [0, 0, 0] }, undefined, 'compare.gradients: there is no parameter "bb". Did you mean "b"?'],
    [{ b: [0] }, undefined, 'compare.gradients.b: expected an array of 3'],
    [{ b: [0, 0, 0] }, 'drg', 'Did you mean "dreg"?'],
  ])('refuses %j', (gradients, intended, message) => expect(check(gradients, intended)).rejects.toThrow(message));
});
