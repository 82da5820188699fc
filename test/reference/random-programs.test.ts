// Random programs, each built together with a plain evaluator of itself. Sizes vary, so that one program mixes
// unrolled code, loops and stored arrays.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dot, range, sum } from '../../src/math/arrays.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { normals } from '../support/problems.ts';

const term = (text, value) => ({ text, value });

const both = (a, b, rule) => (env) => rule(a.value(env), b.value(env));
const zip = (a, b, rule) => both(a, b, (xs, ys) => xs.map((x, n) => rule(x, ys[n])));
const [X, pick] = ['X', 'pick'].map((name) => term(name, (env) => env[name]));

/** Expressions of three types: a real, a vector[D] and a vector[N]. `i` counts from 1 to D in the innermost loop. */
const expressions = fc.letrec((tie) => {
  const choice = (leaves, ...branches) =>
    fc.oneof({ maxDepth: 3, depthIdentifier: 'depth' }, fc.constantFrom(...leaves), ...branches, ...branches);
  const names = (...list) => list.map((name) => term(name, (env) => env[name]));
  const from = (types, build) => fc.tuple(...types.map(tie)).map((parts) => build(...parts));
  const vectorOf = (type) => [
    from([type, type], (a, b) =>
      term(
        `(${a.text} - ${b.text})`,
        zip(a, b, (x, y) => x - y),
      ),
    ),
    from([type, type], (a, b) =>
      term(
        `(${a.text} .* ${b.text})`,
        zip(a, b, (x, y) => x * y),
      ),
    ),
    from([type], (a) => term(`tanh(${a.text})`, (env) => a.value(env).map(Math.tanh))),
    from(['real', type], (a, b) =>
      term(
        `(${a.text} * ${b.text})`,
        both(a, b, (x, ys) => ys.map((y) => x * y)),
      ),
    ),
    from([type, 'real'], (a, b) =>
      term(
        `(${a.text} + ${b.text})`,
        both(a, b, (xs, y) => xs.map((x) => x + y)),
      ),
    ),
  ];
  return {
    real: choice(
      [
        ...names('s', 't'),
        term('0.5', () => 0.5),
        term('z[i]', ({ z, i }) => z[i - 1]),
        term('u[i]', ({ u, i }) => u[i - 1]),
        term('z[1]', ({ z }) => z[0]),
      ],
      from(['real', 'real'], (a, b) =>
        term(
          `(${a.text} * ${b.text})`,
          both(a, b, (x, y) => x * y),
        ),
      ),
      from(['real', 'real'], (a, b) =>
        term(
          `(${a.text} / (2 + square(${b.text})))`,
          both(a, b, (x, y) => x / (2 + y * y)),
        ),
      ),
      from(['long'], (a) => term(`mean(${a.text})`, (env) => sum(a.value(env)) / env.N)),
      from(['short', 'short'], (a, b) =>
        term(`(dot_product(${a.text}, ${b.text}) / D)`, (env) => both(a, b, dot)(env) / env.D),
      ),
      from(['short'], (a) => term(`(${a.text})[i]`, (env) => a.value(env)[env.i - 1])),
    ),
    short: choice(
      names('z', 'u'),
      ...vectorOf('short'),
      from(['long'], (a) =>
        term(
          `(X' * ${a.text})`,
          both(a, X, (ys, rows) =>
            rows[0].map((_, d) =>
              dot(
                ys,
                rows.map((row) => row[d]),
              ),
            ),
          ),
        ),
      ),
    ),
    long: choice(
      names('y'),
      ...vectorOf('long'),
      from(['short'], (a) =>
        term(
          `(X * ${a.text})`,
          both(a, X, (xs, rows) => rows.map((row) => dot(row, xs))),
        ),
      ),
      from(['short'], (a) =>
        term(
          `(${a.text})[pick]`,
          both(a, pick, (xs, places) => places.map((at) => xs[at - 1])),
        ),
      ),
    ),
  };
});

const programs = fc.record({
  D: fc.constantFrom(1, 3, 9),
  N: fc.constantFrom(1, 3, 50),
  local: expressions.short,
  real: expressions.real,
  long: expressions.long,
});

function caseOf({ D, N, local, real, long }) {
  const draw = normals(D + N);
  const data = {
    D,
    N,
    X: draw(1 / Math.sqrt(N + D), N, D),
    y: draw(1, N),
    pick: range(N).map((n) => ((5 * n) % D) + 1),
  };
  const source = `
    data { int D; int N; matrix[N, D] X; vector[N] y; array[N] int pick; }
    model parameters { real t; vector[D] u; }
    parameters { real s; vector[D] z; }
    model {
      for (i in 1:D) {
        vector[D] v = ${local.text};
        target += ${real.text} * v[i] + mean(v[pick] .* ${long.text});
      }
    }`;
  const values = {
    t: 0.7,
    u: draw(0.5, D),
    mean: draw(0.5, D + 1),
    logStd: draw(0.1, D + 1).map((value) => value - 1),
  };
  const noise = draw(1, 1, D + 1);
  const logWeight = ({ t, u, mean, logStd }) => {
    const [s, ...z] = noise[0].map((value, n) => mean[n] + Math.exp(logStd[n]) * value);
    const terms = range(D).map((n) => {
      const env = { ...data, t, u, s, z, i: n + 1 };
      const v = local.value(env);
      return (
        real.value(env) * v[n] +
        dot(
          long.value(env),
          data.pick.map((at) => v[at - 1]),
        ) /
          N
      );
    });
    return sum(terms) + sum(noise[0].map((value, n) => 0.5 * value * value + logStd[n] + 0.5 * Math.log(2 * Math.PI)));
  };
  return { input: { model: { source }, data, values, noise, estimators: ['reparam'] }, logWeight };
}

const { cpu, gpu } = useBackends();

test.each([
  [cpu.name, cpu, 300],
  [gpu.name, gpu, 25],
])('random programs have the right value and gradient on %s', async (_, backend, numRuns) => {
  const property = fc.asyncProperty(programs, async (program) => {
    const { input, logWeight } = caseOf(program);
    const { values } = input;
    const { logW, gradients } = await backend.evaluate(input);
    expect(relativeError(logW[0], logWeight(values)), input.model.source).toBeLessThan(backend.f64 ? 1e-11 : 1e-4);
    for (const [name, value] of Object.entries(values)) {
      const along = (step) =>
        logWeight({ ...values, [name]: name === 't' ? value + step : value.map((x, n) => x + step * Math.cos(n)) });
      const slope = sum([gradients.reparam[name]].flat().map((x, n) => x * Math.cos(n)));
      expect(
        relativeError(slope, (along(1e-5) - along(-1e-5)) / 2e-5),
        `${name} in ${input.model.source}`,
      ).toBeLessThan(backend.f64 ? 1e-6 : 1e-4);
    }
  });
  await fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
});
