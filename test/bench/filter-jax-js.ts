// A particle filter with systematic resampling in jax-js. It has no scatter, so the gradient in the proposal's four
// parameters is carried forward by hand, with each particle. Runs in the browser.
import { defaultDevice, init, jit, nn, numpy as np, random, tree } from '@jax-js/jax';

const SEARCHES = {
  counting: (sums, positions) => np.expandDims(sums, 1).lessEqual(np.expandDims(positions, 2)).astype(np.int32).sum(2),
  bisection: (sums, positions) => {
    let found = np.zeros(positions.shape, { dtype: np.int32 });
    for (let step = positions.shape[1] / 2; step >= 1; step /= 2)
      found = found.ref.add(
        np
          .takeAlongAxis(sums.ref, found.add(step - 1), 1)
          .lessEqual(positions.ref)
          .astype(np.int32)
          .mul(step),
      );
    sums.dispose();
    positions.dispose();
    return found;
  },
};

function build({ K, replicates, values: { a, qA, qC, qB, logStd } }, search) {
  const std = Math.exp(logStd);
  const draw = jit((key) => {
    const [first, second] = random.split(key, 2);
    return [random.normal(first, [replicates, K]), random.uniform(second, [replicates, 1])];
  });
  const weigh = jit((parent, tangents, totals, eps, x) => {
    const z = parent.ref.mul(qA).add(x.ref.mul(qC)).add(qB).add(eps.ref.mul(std));
    const [moved, missed] = [z.ref.sub(parent.ref.mul(a)), x.ref.sub(z.ref)];
    const logW = np
      .square(eps.ref)
      .sub(np.square(moved.ref))
      .sub(np.square(missed.ref))
      .mul(0.5)
      .add(logStd - 0.5 * Math.log(2 * Math.PI));
    const direct = [parent, x, 1, eps.mul(std)];
    const w = nn.softmax(logW.ref, 1);
    const [inState, inParent] = [w.ref.mul(missed.sub(moved.ref)), w.ref.mul(moved.mul(a))];
    const next = tangents.map((tangent, n) => tangent.ref.mul(qA).add(direct[n]));
    const gained = tangents.map((tangent, n) =>
      inState.ref
        .mul(next[n].ref)
        .add(inParent.ref.mul(tangent))
        .sum(1)
        .add(n === 3 ? 1 : 0),
    );
    tree.dispose([inState, inParent]);
    return [
      [z, ...next],
      [...gained, nn.logsumexp(logW, 1).sub(Math.log(K))].map((own, n) => totals[n].add(own)),
      np.cumsum(w, 1),
    ];
  });
  const choose = jit((sums, uniform) =>
    np.minimum(SEARCHES[search](sums, np.arange(K).astype(np.float32).add(uniform).div(K)), K - 1),
  );
  const gather = jit((arrays, ancestors) => {
    const gathered = arrays.map((array) => np.takeAlongAxis(array, ancestors.ref, 1));
    ancestors.dispose();
    return gathered;
  });
  return async (x, device) => {
    defaultDevice(device);
    const started = performance.now();
    let [particles, totals] = [[replicates, K], [replicates]].map((shape) =>
      [0, 1, 2, 3, 4].map(() => np.zeros(shape)),
    );
    for (const [step, key] of [...random.split(random.key(1), x.length)].entries()) {
      const [eps, uniform] = draw(key);
      const weighed = weigh(particles[0], particles.slice(1), totals, eps, np.array([x[step]]));
      totals = weighed[1];
      particles = gather(weighed[0], choose(weighed[2], uniform));
    }
    const columns = await Promise.all(totals.map((total) => total.jsAsync()));
    tree.dispose(particles);
    return {
      seconds: (performance.now() - started) / 1000,
      values: columns[0].map((_, run) => columns.map((column) => column[run])),
    };
  };
}

export async function tuneFilter(job, device) {
  if (!(await init(device)).includes(device)) throw new Error(`jax-js has no ${device} device.`);
  const candidates = [];
  for (const search of Object.keys(SEARCHES)) {
    const run = build(job, search);
    await run(job.x.slice(0, 2), device);
    const { seconds } = await run(job.x.slice(0, 5), device);
    candidates.push({ seconds, setting: search, run: () => run(job.x, device) });
  }
  return candidates.sort((a, b) => a.seconds - b.seconds)[0];
}
