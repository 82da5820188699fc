// The Gaussian and logistic jobs in jax-js, with derivatives by hand. Runs in the browser.
import { defaultDevice, init, jit, nn, numpy as np, random } from '@jax-js/jax';

/** Two ways to add samples up, since neither is the faster on every device. Each gives [chunk, 3, columns]. */
const CONTRACTIONS = {
  matmul: (weights, values) => np.matmul(np.stack(weights, 1), values),
  sums: (weights, values) => {
    const sums = weights.map((weight) => np.expandDims(weight, 2).mul(values.ref).sum(1));
    values.dispose();
    return np.stack(sums, 1);
  },
};

/** Each gives the log joint, without its constant, and its slope. */
function gaussian(z, mu, x) {
  const [fromPrior, toData] = [z.ref.sub(mu), x.sub(z)];
  return [np.square(fromPrior.ref).add(np.square(toData.ref)).sum(2).mul(-0.5), toData.sub(fromPrior)];
}

function logistic(z, X, y) {
  const [chunk, K, D] = z.shape;
  const t = np.matmul(z.ref.reshape([-1, D]), X.ref.transpose());
  const e = np.exp(np.abs(t.ref).neg());
  const likelihood = y.ref.mul(t.ref).sub(np.maximum(t.ref, 0)).sub(np.log1p(e.ref)).sum(1);
  const slope = np.matmul(y.sub(np.where(np.greater(t, 0), 1, e.ref).div(e.add(1))), X);
  return [likelihood.reshape([chunk, K]).sub(np.square(z.ref).sum(2).mul(0.5)), slope.reshape([chunk, K, D]).sub(z)];
}

function build({ K: [K], mean: { length: D }, logStd, X }, chunk, contract) {
  const constant = logStd.reduce((total, value) => total + value - (X ? 0 : 0.5 * Math.log(2 * Math.PI)), 0);
  // Drawn in a step of its own, so that fusion cannot repeat the draw in each kernel that reads it.
  const draw = jit((key) => random.normal(key, [chunk, K, D]));
  const moments = jit((eps, inputs, outcomes, mean, std) => {
    const [logJoint, slope] = (X ? logistic : gaussian)(eps.ref.mul(std.ref).add(mean), inputs, outcomes);
    const logW = np.square(eps.ref).sum(2).mul(0.5).add(logJoint).add(constant);
    const w = nn.softmax(logW.ref, 1);
    const flat = np.full([chunk, K], 1 / K);
    const scaled = eps.ref.div(std.ref);
    const u = slope.add(scaled.ref);
    const path = contract([flat.ref, w.ref, np.square(w.ref)], np.concatenate([u.ref, u.mul(eps.ref).mul(std)], 2));
    const score = contract([flat, w, logW.div(K)], np.concatenate([scaled, np.square(eps).sub(1)], 2));
    const [pathFlat, pathW, pathSquared] = np.split(path, 3, 1);
    const [scoreFlat, scoreW, scoreLog] = np.split(score, 3, 1);
    const gradients = np.concatenate(
      [scoreLog, pathFlat.sub(scoreFlat), pathW.ref.sub(scoreW.ref), pathW, pathSquared, scoreW],
      1,
    );
    return [gradients.ref.mean(0), np.var_(gradients, 0)];
  });
  return (key, constants) => moments(draw(key), ...constants.map((array) => array.ref));
}

async function timed(job, device, step, chunk) {
  defaultDevice(device);
  const started = performance.now();
  const constants = [job.X ?? job.mu, job.y ?? job.x, job.mean, job.logStd.map(Math.exp)].map((values) =>
    np.array(values),
  );
  const parts = [...random.split(random.key(1), job.replicates / chunk)].map((key) => step(key, constants));
  const [means, variances] = [0, 1].map((n) => np.stack(parts.map((part) => part[n])));
  const [mean, variance] = await Promise.all([
    means.ref.mean(0).jsAsync(),
    variances.mean(0).add(np.var_(means, 0)).jsAsync(),
  ]);
  for (const array of constants) array.dispose();
  return { seconds: (performance.now() - started) / 1000, mean, variance };
}

/** Finds the fastest way to run the job on a device, and returns a function that runs it that way. */
export async function tune(job, device) {
  if (!(await init(device)).includes(device)) throw new Error(`jax-js has no ${device} device.`);
  const values = job.K[0] * Math.max(job.mean.length, job.X?.length ?? 0);
  const fitting = (power) => Math.min(job.replicates, 2 ** Math.max(0, Math.floor(power - Math.log2(values))));
  const chunks = [...new Set([19, 21, 23].map(fitting))];
  const candidates = [];
  for (const [name, contract] of Object.entries(CONTRACTIONS)) {
    for (const chunk of chunks) {
      const step = build(job, chunk, contract);
      await timed({ ...job, replicates: chunk }, device, step, chunk);
      const { seconds } = await timed({ ...job, replicates: chunks.at(-1) }, device, step, chunk);
      candidates.push({ seconds, setting: `${name}, chunks of ${chunk}`, run: () => timed(job, device, step, chunk) });
    }
  }
  return candidates.sort((a, b) => a.seconds - b.seconds)[0];
}
