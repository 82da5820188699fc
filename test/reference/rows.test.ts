// Sums over rows of data, which the compiler sorts by group and a software adapter takes four at a time.
import { describe, expect, test } from 'vitest';
import { dot, range, sum } from '../../src/math/arrays.ts';
import { HALF_LOG_TWO_PI } from '../../src/math/special.ts';
import { compileModel } from '../../src/model/compile.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { WEBGPU } from '../support/gpu.ts';
import { normals } from '../support/problems.ts';

const { cpu, gpu, all, call } = useBackends();
const draw = normals(5);

describe('rows in groups', () => {
  const source = `
    data { int N; array[N] int a; array[N] int b; vector[N] x; array[N] int y; }
    parameters { vector[4] first; vector[2] second; real slope; }
    model { y ~ bernoulli_logit(first[a] + second[b] + slope * x); }`;
  // Uneven groups in no order. One has a single row, and the fourth level has none.
  const N = 203;
  const data = {
    N,
    a: range(N).map((n) => (n === 77 ? 3 : 1 + ((n * n) % 5 === 1))),
    b: range(N).map((n) => 1 + (n % 3 === 0)),
    x: draw(1, N),
    y: draw(1, N).map((value) => Number(value > 0)),
  };
  const values = { mean: draw(0.5, 7), logStd: range(7).map(() => -2) };
  const design = range(N).map((n) => [
    ...range(4).map((j) => +(data.a[n] === j + 1)),
    ...range(2).map((j) => +(data.b[n] === j + 1)),
    data.x[n],
  ]);

  test('are sorted', () => {
    const arrays = (a) => compileModel({ source, data: { ...data, a }, values }).bindings.length;
    const apart = {
      source: source.replace('[4]', '[N]'),
      data: { ...data, a: range(N).map((n) => n + 1) },
      values: {},
    };
    // The order and the rows' shares. Groups of one row each are left as they are.
    expect(arrays(data.a) - compileModel(apart).bindings.length).toBe(2);
  });

  test.each(all)('give the weights and the gradient of a plain regression on $name', async (backend) => {
    const noise = draw(1, 5, 7);
    const logOdds = noise.map((row) =>
      design.map((own) =>
        dot(
          own,
          row.map((e, d) => values.mean[d] + e * Math.exp(-2)),
        ),
      ),
    );
    const logW = logOdds.map(
      (t, k) =>
        sum(t.map((own, n) => data.y[n] * own - Math.log1p(Math.exp(own)))) +
        dot(noise[k], noise[k]) / 2 +
        7 * (HALF_LOG_TWO_PI - 2),
    );
    const slopes = range(7).map(
      (d) =>
        sum(logOdds.flatMap((t) => t.map((own, n) => design[n][d] * (data.y[n] - 1 / (1 + Math.exp(-own)))))) /
        noise.length,
    );
    const got = await backend.evaluate({ model: { source }, data, values, estimators: ['reparam'], noise });
    const tolerance = backend.f64 ? 1e-10 : 1e-5;
    expect(relativeError(got.logW, logW)).toBeLessThan(tolerance);
    expect(relativeError(got.gradients.reparam.mean, slopes)).toBeLessThan(tolerance);
  });
});

// Other adapters have no quads.
describe.runIf(WEBGPU === 'chrome')('rows in fours', () => {
  // Rows are left over, threads do not fill their quads, and a quad's threads differ in example and in length.
  const experiment = {
    model: {
      source: `
        data { int N; matrix[N, 2] X; vector[N] offset; array[N] int y; }
        parameters { vector[2] beta; }
        model { y ~ poisson_log(offset + X * beta); }`,
    },
    data: { N: 51, X: draw(0.3, 51, 2), y: range(51).map((n) => n % 4) },
    examples: { offset: draw(0.2, 3, 51) },
    values: { logStd: [-1, -1] },
    estimators: ['dreg', 'vimco'],
    batchSize: 3,
    K: [2, 7, 41],
    replicates: 37,
  };
  const estimatesOf = ({ gradients, bounds }) => [...gradients, ...bounds].map(({ mean }) => mean);

  test('agree with the CPU, with subgroups or without', async () => {
    const found = await call(
      ({ lab }, experiment) =>
        Promise.all(
          [
            lab.requestDevice(navigator.gpu),
            navigator.gpu.requestAdapter().then((adapter) => adapter.requestDevice()),
          ].map(async (coming) => {
            const device = await coming;
            let hasQuads = false;
            device.createShaderModule = (descriptor) => {
              hasQuads ||= descriptor.code.includes('quadSwap');
              return GPUDevice.prototype.createShaderModule.call(device, descriptor);
            };
            return { ...(await lab.run(experiment, { device })), hasQuads };
          }),
        ),
      experiment,
    );
    const want = estimatesOf(await cpu.run(experiment));
    expect(found.map(({ hasQuads }) => hasQuads)).toEqual([true, false]);
    for (const result of found) expect(relativeError(estimatesOf(result), want)).toBeLessThan(1e-5);
  });

  test('give the same bits wherever a thread falls in its quad', async () => {
    const [whole, tiled] = [await gpu.run(experiment), await gpu.run(experiment, { submitMilliseconds: 0.01 })];
    expect(tiled.gradients).toEqual(whole.gradients);
  });
});
