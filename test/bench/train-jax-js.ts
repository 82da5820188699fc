// 64 lanes of Adam with DReG on the Gaussian problem in jax-js, with derivatives by hand. Runs in the browser.
import { defaultDevice, init, jit, nn, numpy as np, random } from '@jax-js/jax';

/** The parameters of all lanes are one array, so that Adam is a single fused kernel. Each row is mu, b, logStd, A. */
function build({ x: [{ length: D }], K, lanes, rate }, contraction) {
  const draw = jit((key) => random.normal(key, [lanes, K, D]));
  const weighted = (weights, values) =>
    contraction === 'matmul'
      ? np.matmul(np.expandDims(weights, 1), values).reshape([lanes, D])
      : np.expandDims(weights, 2).mul(values).sum(1);
  const gradient = jit((values, eps, x) => {
    const [mu, b, logStd, A] = np.split(values, [D, 2 * D, 3 * D], 1);
    const mean = A.reshape([lanes, D, D]).mul(np.expandDims(x.ref, 1)).sum(2).add(b);
    const std = np.expandDims(np.exp(logStd), 1);
    const z = eps.ref.mul(std.ref).add(np.expandDims(mean, 1));
    const fromPrior = z.ref.sub(np.expandDims(mu, 1));
    const toData = np.expandDims(x.ref, 1).sub(z);
    const w = nn.softmax(
      np.square(eps.ref).sub(np.square(fromPrior.ref)).sub(np.square(toData.ref)).sum(2).mul(0.5),
      1,
    );
    const squares = np.square(w.ref);
    const u = toData.sub(fromPrior.ref).add(eps.ref.div(std.ref));
    const inB = weighted(squares.ref, u.ref);
    const inA = np
      .expandDims(inB.ref, 2)
      .mul(np.expandDims(x, 1))
      .reshape([lanes, D * D]);
    return np.concatenate([weighted(w, fromPrior), inB, weighted(squares, u.mul(eps).mul(std)), inA], 1);
  });
  const adam = jit((values, means, squares, g, meanFactor, squareFactor) => {
    const nextMeans = means.mul(0.9).add(g.ref.mul(0.1));
    const nextSquares = squares.mul(0.999).add(np.square(g).mul(0.001));
    const step = nextMeans.ref.mul(meanFactor).div(np.sqrt(nextSquares.ref.mul(squareFactor)).add(1e-8));
    return [values.add(step.mul(rate)), nextMeans, nextSquares];
  });
  return (state, key, x, step) => {
    const factors = [0.9, 0.999].map((decay) => np.array(1 / (1 - decay ** (step + 1))));
    return adam(...state, gradient(state[0].ref, draw(key), x), ...factors);
  };
}

async function timed(job, device, step, steps) {
  defaultDevice(device);
  const { x, lanes } = job;
  const D = x[0].length;
  const started = performance.now();
  let state = [0, 1, 2].map(() => np.zeros([lanes, 3 * D + D * D]));
  for (const [n, key] of [...random.split(random.key(1), steps)].entries()) {
    // The host picks the examples, which costs jax-js less than a gather on the device.
    const examples = Array.from({ length: lanes }, () => x[Math.floor(Math.random() * x.length)]);
    state = step(state, key, np.array(Float32Array.from(examples.flat()), { shape: [lanes, D] }), n);
  }
  const values = await state[0].jsAsync();
  for (const array of state.slice(1)) array.dispose();
  return { seconds: (performance.now() - started) / 1000, values };
}

export async function tuneTraining(job, device) {
  if (!(await init(device)).includes(device)) throw new Error(`jax-js has no ${device} device.`);
  const candidates = [];
  for (const contraction of ['matmul', 'sums']) {
    const step = build(job, contraction);
    await timed(job, device, step, 2);
    const { seconds } = await timed(job, device, step, 20);
    candidates.push({ seconds, setting: contraction, run: () => timed(job, device, step, job.steps) });
  }
  return candidates.sort((a, b) => a.seconds - b.seconds)[0];
}
