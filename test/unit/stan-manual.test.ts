// Corners of Stan's meaning, with values from its reference manual and its compiler's signatures.
import { describe, expect, test } from 'vitest';
import { evaluate, InputError, run } from '../../src/index.ts';
import { densityAt } from '../support/problems.ts';

const program = (body, functions = '') => `functions { ${functions} } parameters { real z; }\nmodel { ${body} }`;
const at = (source, data = {}, point = [0]) => densityAt({ evaluate }, { model: { source }, data }, point);
const targetOf = async (...parts) => (await at(program(...parts))).value;

async function expectRefusal(promise, message) {
  const error = await promise.catch((caught) => caught);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
}

describe('an expression has the value that it has in Stan', () => {
  const functions = 'int count(real x) { return 2; } real level(int n) { return n; }';
  test.each([
    ['-2 ^ 2', -4],
    ['2 ^ 3 ^ 2', 512],
    ['2 * 7 %/% 2', 6],
    ['-7 / 2', -3],
    ['-7 % 3', -1],
    ['7 ./ 2', 3],
    ['round(-2.5)', -3],
    ['round(0.49999999999999994)', 0],
    ['to_vector([[1, 2], [3, 4]])[2]', 3],
    ['to_array_1d({{1, 2}, {3, 4}})[2]', 2],
    ['variance({1, 2, 6})', 7],
    ['(1 ? 1 : 2.0) / 2', 0.5],
    ['(0 ? {z} : {1})[1] / 2', 0.5],
    ['(1 ? 1 : mean(rep_vector(z, 0))) / 2', 0.5],
    ['(1 ? 1 : level(2)) / 2', 0.5],
    ['(1 ? 1 : 2 ^ 2) / 2', 0.5],
    ['(1 ? 1 : -count(z) * size([z]) + abs(sum({1, 2})) + (z > 0) + rep_array(1, 2)[1]) / 2', 0],
    ['min(1, 2.5) / 2', 0.5],
    ['cols(softmax([1, 2, 3])) + cols(log_softmax([1, 2]))', 5],
    ['floor(log10(1000))', 3],
    ['ceil(log2(536870912))', 29],
    ['exp2(3) == 8', 1],
    ['size([1, 2, 3][7:2])', 0],
  ])('%s', async (expression, value) => {
    expect(await targetOf(`target += ${expression};`, functions)).toBeCloseTo(value, 12);
  });

  test.each(['abs(z)', 'fabs(z)', 'norm1([z, z])', 'double_exponential_lpdf(z | 0, 1)'])(
    '%s has slope 0 at its kink',
    async (expression) => {
      expect((await at(program(`target += ${expression};`))).slopes[0]).toBeCloseTo(0, 12);
    },
  );
});

test.each([1, 100])('of repeated indices on the left of +=, the last counts, in a loop of %i', async (count) => {
  const body = `matrix[2, 2] m = rep_matrix(0, 2, 2);
    for (n in 1:${count}) m[{1, 2, 1}, {2, 2}] += [[1, 2], [4, 8], [16, 32 + z]];
    target += sum(m);`;
  const { value, slopes } = await at(program(body));
  expect(value).toBeCloseTo(40 * count, 9);
  expect(slopes[0]).toBeCloseTo(count, 9);
});

test('the last also counts where the indices come from data', async () => {
  const pairs = Array.from({ length: 60 }, (_, n) => [1, (n % 2) + 1]);
  const source = `data { array[60, 2] int pairs; } ${program(`vector[2] v = zeros_vector(2);
    for (n in 1:60) if (n > 20) v[pairs[n]] += [1, 10 + z]';
    target += v[1];`)}`;
  expect((await at(source, { pairs })).value).toBeCloseTo(20 * 10 + 20 * 1, 9);
});

test('a call takes the overload that needs the fewest promotions', async () => {
  const functions = 'real f(real a, real b) { return 1; } real f(int a, real b) { return 2; }';
  expect(await targetOf('target += f(1, 1);', functions)).toBeCloseTo(2, 12);
});

test('a path through a function may end in reject', async () => {
  const functions = 'real f(real a) { if (a < 1) return 5; reject("no"); }';
  expect(await targetOf('target += f(z);', functions)).toBeCloseTo(5, 12);
});

test('a loop may assign a variable whose size is its end', async () => {
  expect(await targetOf('vector[3] v = zeros_vector(3); for (n in 1:rows(v)) v[n] = n; target += sum(v);')).toBeCloseTo(
    6,
    12,
  );
});

test('a real that holds a comparison is still a real under a particle filter', async () => {
  const source = `parameters { vector[2] h; }
    model { real one = h[1] > -100; target += one / 2; h ~ std_normal(); }
    guide parameters { real m; }
    guide { for (t in 1:2) h[t] ~ normal(m, 1); }`;
  const { bounds } = await run({ model: { source }, estimators: ['aesmc'], K: [2], replicates: 2 });
  expect(bounds.find(({ objective }) => objective === 'smc').mean).toBeCloseTo(0.5, 12);
});

describe('bounds hold element by element', () => {
  test.each(["[negative_infinity(), 1]'", "[1, negative_infinity()]'"])('a latent with lower=%s is refused', (bound) =>
    expectRefusal(
      at(`parameters { vector<lower=${bound}>[2] z; }`, {}, [0, 0]),
      'Line 1, column 57: a bound of "z" that is infinite for only some elements is not supported',
    ),
  );

  test('data is checked past an infinite first element', () =>
    expectRefusal(
      at("data { vector<lower=[negative_infinity(), 0]'>[2] x; } parameters { real z; }", { x: [-1, -1] }),
      '"x" is below its lower bound',
    ));

  test('a guide must match every element', () =>
    expectRefusal(
      run({ model: { source: "parameters { vector<lower=[0, 1]'>[2] z; } guide { z ~ lognormal(0, 1); }" } }),
      'the support of lognormal does not match "z"',
    ));

  test('an infinite bound is no bound', async () => {
    const source = `parameters { vector<lower=rep_vector(negative_infinity(), 2)>[2] z; } model { z ~ std_normal(); }`;
    const draws = { noise: [[0, 0]], sleepNoise: [[-1, 2]] };
    const { gradients } = await evaluate({ model: { source }, estimators: ['sleep'], ...draws });
    expect(gradients.sleep.mean).toEqual([-1, 2]);
  });
});

describe('what would be ignored or misread is refused', () => {
  test.each([
    ['normal_lpdf(z | 0, 1);', '', 'Line 2, column 9: the result of normal_lpdf is not used'],
    ['target += f(z);', 'void f(real a) { }', 'Line 2, column 19: "f" is void, so it has no value'],
    ['target += f(z);', 'real f(real a) { if (a > 1) return 5; }', '"f" can end without returning a value'],
    ['target += f(z);', 'real f(real a) { if (a > 1) return; return 5; }', '"f" can end without returning a value'],
    ['z ~ f();', "vector f_lpdf(real a) { return [a, a]'; }", '"f_lpdf" is a density, so it must return real'],
    ['target += f(1, 1);', 'real f(real a, int b) { return 1; } real f(int a, real b) { return 2; }', 'is ambiguous'],
    ['target += max(1, 2);', 'real max(real a, real b) { return 7; }', 'is ambiguous'],
    ['target += f(1);', 'real f(int a) { return 1; } real f(int a) { return 2; }', 'is ambiguous'],
    ['int N = 3; for (n in 1:N) N = 2;', '', 'column 35: assigning "N" in a loop whose range reads it'],
    ['vector[99] v = ones_vector(99); for (x in v) v[2] = x;', '', 'assigning "v" in a loop whose range reads it'],
    ['target += size([1, 2, 3][2:9]);', '', 'an index is outside the range 1 to 3'],
    ['target += head([1, 2, 3], 5)[1];', '', 'an index is outside the range 1 to 3'],
    ['target += to_array_1d({[[1, 2], [3, 4]]})[2];', '', 'to_array_1d cannot take (array[1] matrix[2, 2])'],
    ['target += uniform_lcdf(1 | 2, 0);', '', 'the lower end of uniform must be below its upper end'],
    ['int<multiplier=2> n = 1;', '', 'an int takes no offset or multiplier'],
  ])('%s %s', (body, functions, message) => expectRefusal(targetOf(body, functions), message));

  test('numbers for data of size 0', async () => {
    const source = 'data { int N; matrix[2, N] x; } parameters { real z; }';
    for (const data of [{}, { x: [] }, { x: [[], []] }]) await at(source, { N: 0, ...data });
    await expectRefusal(at(source, { N: 0, x: [[1], [2]] }), 'data.x[1]: expected an array of 0');
  });
});

test('data divides exactly', async () => {
  const source = 'data { real x; } parameters { real z; } model { target += floor(x / 49); }';
  expect((await at(source, { x: 49 })).value).toBeCloseTo(1, 12);
});
