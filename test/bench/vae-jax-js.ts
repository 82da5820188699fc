// Adam on the papers' auto-encoder with the IWAE bound, in jax-js. Runs in the browser.
import { defaultDevice, grad, init, jit, nn, numpy as np, random, tree } from '@jax-js/jax';
import { normals } from '../support/problems.ts';

const SHAPES = [
  [784, 200],
  [200, 200],
  [200, 100],
  [50, 200],
  [200, 200],
  [200, 784],
];

function bound(layers, x, eps) {
  const [batch, K] = eps.shape;
  const dense = (input, n) => np.matmul(input, layers[n][0]).add(layers[n][1]);
  const [mean, logStd] = np.split(np.expandDims(dense(np.tanh(dense(np.tanh(dense(x.ref, 0)), 1)), 2), 1), [50], 2);
  const z = mean.add(np.exp(logStd.ref).mul(eps.ref));
  const logits = dense(np.tanh(dense(np.tanh(dense(z.ref.reshape([batch * K, 50]), 3)), 4)), 5).reshape([
    batch,
    K,
    784,
  ]);
  const likelihood = np.expandDims(x, 1).mul(logits.ref).sub(nn.softplus(logits)).sum(2);
  const logW = likelihood.add(np.square(eps).sub(np.square(z)).mul(0.5).add(logStd).sum(2));
  return nn.logsumexp(logW, 1).sub(Math.log(K)).mean();
}

export async function prepareAutoEncoder({ pixels, batchSize, K, steps, rate }, device) {
  if (!(await init(device)).includes(device)) throw new Error(`jax-js has no ${device} device.`);
  defaultDevice(device);
  const draw = jit((key, grey) => {
    const [first, second] = random.split(key, 2);
    return [
      random.uniform(first, [batchSize, 784]).mul(255).less(grey).astype(np.float32),
      random.normal(second, [batchSize, K, 50]),
    ];
  });
  const batchFor = (key) =>
    draw(
      key,
      np.array(
        Float32Array.from(
          Array.from({ length: batchSize }, () => pixels[Math.floor(Math.random() * pixels.length)]).flat(),
        ),
        { shape: [batchSize, 784] },
      ),
    );
  const gradient = jit(grad(bound));
  const adam = jit((value, mean, square, g, meanFactor, squareFactor) => {
    const [nextMean, nextSquare] = [mean.mul(0.9).add(g.ref.mul(0.1)), square.mul(0.999).add(np.square(g).mul(0.001))];
    return [
      value.add(nextMean.ref.mul(meanFactor).div(np.sqrt(nextSquare.ref.mul(squareFactor)).add(1e-8))),
      nextMean,
      nextSquare,
    ];
  });
  const normal = normals(1);
  const start = SHAPES.map(([inputs, outputs]) => [
    normal(0.5 / Math.sqrt(inputs), inputs, outputs),
    normal(0.1, outputs),
  ]);

  async function run(count) {
    defaultDevice(device);
    let state = start.map((layer) =>
      layer.map((values) => np.array(values)).map((value) => [value, np.zeros(value.shape), np.zeros(value.shape)]),
    );
    const layers = () => state.map((layer) => layer.map(([value]) => value.ref));
    const started = performance.now();
    for (const [step, key] of [...random.split(random.key(1), count)].entries()) {
      const slopes = gradient(layers(), ...batchFor(key));
      const factors = [rate / (1 - 0.9 ** (step + 1)), 1 / (1 - 0.999 ** (step + 1))].map((factor) => np.array(factor));
      state = state.map((layer, n) =>
        layer.map((own, m) => adam(...own, slopes[n][m], ...factors.map((factor) => factor.ref))),
      );
      tree.dispose(factors);
    }
    await state[0][1][0].ref.data();
    await state[5][1][0].ref.data();
    const seconds = (performance.now() - started) / 1000;
    const reached = await bound(layers(), ...batchFor(random.key(2))).jsAsync();
    tree.dispose(state);
    return { seconds, bound: reached };
  }
  await run(2);
  return { setting: 'jit(grad)', run: () => run(steps) };
}
