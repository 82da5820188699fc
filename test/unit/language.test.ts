import { describe, expect, test } from 'vitest';
import { evaluate, InputError, run } from '../../src/index.ts';
import { program } from '../reference/cases.ts';

const attempt = (source, rest = {}) => run({ model: { source }, K: [1], replicates: 1, ...rest });
const inModel = (body) => `parameters { real z; vector[3] v; }\nmodel {\n${body}\n}`;

async function expectRefusal(promise, message) {
  const error = await promise.catch((caught) => caught);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
}

describe('a program is refused with its place and cause', () => {
  test.each([
    ['z ~ normal(0, 1)', 'Line 4, column 1: expected ";" but found "}"'],
    ['z ~ nomral(0, 1);', 'Line 3, column 5: the distribution "nomral" is not supported. Did you mean "normal"?'],
    ['z ~ normal(0);', 'normal takes 2 arguments (location, scale), not 1'],
    ['z ~ normal(0, -1);', 'Line 3, column 5: the scale of normal must be positive'],
    ['z ~ normal(zz, 1);', 'Line 3, column 12: unknown variable "zz". Did you mean "z"?'],
    ['z ~ poisson_log(0) T[0, ];', 'the outcome of poisson_log must be int'],
    ['z ~ bernoulli(0.5);', 'the outcome of bernoulli must be int'],
    ['v ~ normal(rep_vector(0, 2), 1);', 'sizes that differ: vector[3] and vector[2]'],
    ['target += v * v;', 'cannot apply "*" to vector[3] and vector[3]. Use ".*"'],
    ["target += v + v';", 'cannot apply "+" to vector[3] and row_vector[3]'],
    ['target += v[4];', 'Line 3, column 12: an index is outside the range 1 to 3'],
    ['for (n in 1:3) target += v[n - 1];', 'an index is outside the range 1 to 3'],
    ['target += v[2:4];', 'an index is outside the range 1 to 3'],
    ['target += constructor(z);', 'the function "constructor" is not supported'],
    ['target += 1 / 0;', 'an int is divided by zero'],
    ['target += z > 0 ? v : 0;', 'the two sides of "?" differ'],
    ['while (z) target += 1;', 'the statement "while" is not supported'],
    ['z = 1;', '"z" cannot be assigned here: it is a latent'],
    ['real a; target += a;', '"a" is used before it is given a value'],
    ['real a = v;', '"a" is real and cannot hold vector[3]'],
    ['real z;', '"z" is already declared'],
    ['for (n in 1:3) break;', 'the statement "break" is not supported'],
    ['vector[3] a; a[1] = z; target += a[2];', 'this element is used before it is given a value'],
    ['# old comment', 'a comment starts with //'],
    ['/* open', 'this comment is never closed'],
    [`target += ${'('.repeat(201)}z${')'.repeat(201)};`, 'nesting is deeper than the limit of 200'],
    [`target += z${' + z'.repeat(1001)};`, 'more than the limit of 1,000 operators'],
    [
      'for (i in 1:2000000) for (j in 1:2000000) target += tanh(z * i + j);',
      'more than the limit of 2,000,000,000 operations',
    ],
  ])('%s', (body, message) => expectRefusal(attempt(inModel(body)), message));

  test.each([
    ['parameter { real z; }', 'unknown block "parameter". Did you mean "parameters"?'],
    [
      'functions { real f(real x) { return f(x); } } parameters { real z; } model { target += f(z); }',
      'recursion, as in "f", is not supported',
    ],
    ['parameters { complex p; }', 'Line 1, column 14: the type "complex" is not supported'],
    ['parameters { real z[3]; }', 'array sizes go before the type'],
    ['parameters { real<offset=1, lower=0> z; }', 'bounds, or an offset and a multiplier, but not both'],
    ['parameters { vector[2049] z; }', 'more than the limit of 2,048 scalar latents'],
    ['parameters { int<lower=0, upper=1> z; }', '"z" is discrete, so the program needs a guide block'],
    [
      'parameters { int<lower=0, upper=2> z; } guide { z ~ bernoulli(0.5); }',
      'would have to be an int, with <lower=0, upper=1>',
    ],
    ['parameters { vector[2] z; } guide { z[1] ~ std_normal(); }', 'the guide never draws part of "z"'],
    [
      'parameters { vector[2] z; } guide { z[1] ~ std_normal(); z[2] ~ normal(z[2], 1); }',
      'a part of "z" is read before it is drawn',
    ],
    ['parameters { real z; } guide { for (n in 1:2000000000) z ~ std_normal(); }', 'the limit of 8,192 iterations'],
    ['model { }', 'The program has no latents'],
    ['parameters { real z; } guide { }', 'the guide never draws "z"'],
    ['parameters { real<lower=0> z; } guide { z ~ normal(0, 1); }', 'the support of normal does not match "z"'],
    ['parameters { real<lower=1> z; } guide { z ~ lognormal(0, 1); }', 'the support of lognormal does not match "z"'],
    ['parameters { real z; } guide { z ~ cauchy(0, 1); }', 'a guide cannot draw from cauchy'],
    ['parameters { real a; real b; } guide { a ~ normal(b, 1); }', '"b" is read before it is drawn'],
    ['model parameters { real t; } parameters { real z; } guide { z ~ normal(t, 1); }', 'unknown variable "t"'],
    ['model parameters { real mean; } parameters { real z; }', 'a parameter of both the model and the guide'],
    [`// ${'x'.repeat(262_144)}`, 'the limit is 262,144'],
  ])('%.60s', (source, message) => expectRefusal(attempt(source), message));
});

describe('data is refused with its place and cause', () => {
  const { source } = program('logistic-regression');
  const data = { N: 2, D: 1, X: [[1], [2]], y: [0, 1] };
  test.each([
    [{ data: { ...data, y: undefined, Y: [0, 1] } }, 'the data has no value for "y". It has "Y"'],
    [{ data: { ...data, y: [0, 2] } }, 'data.y[2]: 2 is above the declared upper bound, 1'],
    [{ data: { ...data, y: [0, 0.5] } }, 'data.y[2]: expected an int but found 0.5'],
    [{ data: { ...data, X: [[1], [null]] } }, 'data.X[2, 1]: expected a finite number but found a missing value'],
    [{ data: { ...data, X: [[1], ['NA']] } }, 'data.X[2, 1]: expected a finite number but found the text "NA"'],
    [{ data: { ...data, X: [[1], [2, 3]] } }, 'data.X[2]: expected an array of 1 but found an array of 2'],
    [{ data: { ...data, N: 20_000_001 } }, 'more than the limit of 20,000,000 values'],
    [
      { data, values: { logstd: [0] } },
      'values: the program has no model or guide parameter "logstd". Did you mean "logStd"?',
    ],
    [{ data, values: { mean: 0 } }, 'values.mean: expected an array of 1 but found 0'],
    [{ data, values: { mean: [1e200] } }, 'the log weight is not finite'],
    [{ data, parameters: ['beta'] }, 'parameters: the program has no model or guide parameter "beta"'],
    [{ data, examples: { y: [[0, 1]] } }, '"y" is in both data and examples'],
    [
      {
        data: { ...data, y: undefined },
        examples: {
          y: [
            [0, 1],
            [0, 3],
          ],
        },
      },
      'examples.y[2, 2]: 3 is above',
    ],
    [{ data, batchSize: 2 }, 'batchSize: 2 is more than the number of examples, 1'],
  ])('%j', (rest, message) => expectRefusal(attempt(source, rest), message));

  test('a bound that is itself data', () =>
    expectRefusal(
      attempt('data { real a; real<lower=a> b; } parameters { real z; }', { data: { a: 2, b: 1 } }),
      '"b" is below its lower bound',
    ));

  test('an example that breaks a distribution', () =>
    expectRefusal(
      attempt('data { real s; } parameters { real z; } model { z ~ normal(0, s); }', { examples: { s: [1, 0] } }),
      'in example 2, the scale',
    ));
});

describe('a program is accepted', () => {
  const logWeight = async (source, data = {}) => (await evaluate({ model: { source }, data, noise: [[0.5]] })).logW[0];
  const STANDARD = 'parameters { real z; } model { z ~ normal(0, 1); }';

  test('with CRLF, a byte-order mark, comments and generated quantities', async () => {
    const extra = 'generated quantities { real y = normal_rng(z, 1); if (y > 0) { print("}"); } }';
    expect(await logWeight(`\uFEFF// é\r\n/* a\r\nb */${STANDARD}\r\n${extra}`)).toBe(0);
  });

  test('with no rows of data, and with data that it does not use', async () => {
    expect(await logWeight(program('logistic-regression').source, { N: 0, D: 1, unused: 'text' })).toBe(0);
  });

  test('with names that mean something in JavaScript or WGSL', async () => {
    expect(
      await logWeight('data { real constructor; } parameters { real fn; } model { fn ~ normal(constructor, 1); }', {
        constructor: 0,
      }),
    ).toBe(0);
  });

  test('just inside the limits of nesting and length', async () => {
    const nested = `${'('.repeat(199)}z${')'.repeat(199)}`;
    const body = `target += ${nested}; target += z${' + z'.repeat(998)}; ${'target += tanh(z);'.repeat(10_000)}`;
    expect(await logWeight(STANDARD.replace(/}$/, `${body} }`))).toBeCloseTo(500 + 10_000 * Math.tanh(0.5), 6);
  });
});
