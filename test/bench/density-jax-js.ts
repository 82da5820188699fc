// `fit` and `cavi` with their densities worked out by jax-js, and derivatives by hand. jax-js has no L-BFGS, Pareto
// smoothing or quadrature, so the search around them is the lab's own host code. Runs in the browser.
import { defaultDevice, init, jit, nn, numpy as np } from '@jax-js/jax';
import { modelSourceOf } from '../../src/experiment/types.ts';
import { parseExperiment } from '../../src/index.ts';
import { range } from '../../src/math/arrays.ts';
import { HALF_LOG_TWO_PI } from '../../src/math/special.ts';
import { CaviStudy } from '../../src/studies/cavi/study.ts';
import { runFit } from '../../src/studies/fit/study.ts';
import { unreported } from '../../src/studies/study.ts';

/** Each density takes a row for each point, and gives its log density and, if asked, its gradient. */
function logistic({ X, y, D }) {
  const density = (hasGradient) => (beta, X, y) => {
    const t = np.matmul(beta.ref, X.ref.transpose());
    const likelihood = y.ref.mul(t.ref).sub(nn.softplus(t.ref)).sum(1);
    const value = likelihood.sub(np.square(beta.ref).sum(1).mul(0.5)).sub(D * HALF_LOG_TWO_PI);
    if (hasGradient) return [value, np.matmul(y.sub(nn.sigmoid(t)), X).sub(beta)];
    for (const array of [beta, X, y, t]) array.dispose();
    return [value];
  };
  return { density, constants: [X, y] };
}

/** The rows are laid out by group and padded, so that the gradient in each level needs no scatter. */
function groups({ N, J, group, x, y }) {
  const members = range(J).map((j) => range(N).filter((row) => group[row] === j + 1));
  const longest = Math.max(...members.map(({ length }) => length));
  const padded = (values) => members.map((rows) => range(longest).map((n) => values[rows[n]] ?? 0));
  const density = (hasGradient) => (point, x, y, mask) => {
    const [slope, logSpread, logSigma, level] = np.split(point, [1, 2, 3], 1);
    const [spread, sigma] = [np.exp(logSpread.ref), np.exp(logSigma.ref)];
    const fitted = np.expandDims(level.ref, 2).add(np.expandDims(slope.ref, 2).mul(x.ref));
    const residual = y.sub(fitted).mul(mask);
    const noise = np.expandDims(np.square(residual.ref).sum([1, 2]), 1).div(np.square(sigma.ref));
    const scatter = np.expandDims(np.square(level.ref).sum(1), 1).div(np.square(spread.ref));
    const value = np
      .square(slope.ref)
      .div(25)
      .add(noise.ref)
      .add(scatter.ref)
      .mul(-0.5)
      .sub(spread.ref)
      .sub(sigma.ref)
      .add(logSpread.mul(1 - J))
      .add(logSigma.mul(1 - N))
      .sub((N + J + 1) * HALF_LOG_TWO_PI + Math.log(5));
    if (!hasGradient) {
      for (const array of [slope, level, spread, sigma, x, residual, noise, scatter]) array.dispose();
      return [value];
    }
    const precision = np.reciprocal(np.square(sigma.ref));
    const slopes = [
      np
        .expandDims(residual.ref.mul(x).sum([1, 2]), 1)
        .mul(precision.ref)
        .sub(slope.div(25)),
      scatter.sub(spread.ref).add(1 - J),
      noise.sub(sigma).add(1 - N),
      residual
        .sum(2)
        .mul(precision)
        .sub(level.div(np.square(spread))),
    ];
    return [value, np.concatenate(slopes, 1)];
  };
  return { density, constants: [x, y, x.map(() => 1)].map(padded) };
}

function pointRunner(job, routines, constants, chunk) {
  const { size, resultSize, prepareAt } = job;
  const routine = routines[Number(resultSize > size)];
  job.prepareAt = (centre) => ({ ...prepareAt(centre), centre });
  async function evaluate({ centre, offset }, deviations) {
    const count = deviations.length / size;
    const results = new Float64Array(count * resultSize);
    const points = new Float32Array(deviations.length);
    for (let at = 0; at < points.length; at++) points[at] = centre[at % size] + deviations[at];
    const firsts = range(Math.ceil(count / chunk)).map((n) => n * chunk);
    await Promise.all(
      firsts.map(async (first) => {
        const own = points.subarray(first * size, (first + chunk) * size);
        const found = routine(
          np.array(own, { shape: [own.length / size, size] }),
          ...constants.map((array) => array.ref),
        );
        const [values, gradients] = await Promise.all(found.map((array) => array.data()));
        for (let n = 0; n < values.length; n++) {
          results[(first + n) * resultSize] = values[n] - offset;
          if (gradients) results.set(gradients.subarray(n * size, (n + 1) * size), (first + n + 1) * resultSize - size);
        }
      }),
    );
    return results;
  }
  return { evaluate, close() {} };
}

/** The study checks a few densities of each batch in f64, and leaves a note if they are off. */
export function outcomeOf({ posterior, factors, logEvidence, warnings }, seconds) {
  if (warnings.length > 0) throw new Error(warnings.join(' '));
  return { seconds, logEvidence, rows: (factors ?? posterior).map(({ mean, sd }) => ({ mean, sd })) };
}

export async function tuneDensity(input, device) {
  if (!(await init(device)).includes(device)) throw new Error(`jax-js has no ${device} device.`);
  const experiment = parseExperiment(input);
  const { density, constants } = (experiment.data.X ? logistic : groups)(experiment.data);
  const routines = [false, true].map((hasGradient) => jit(density(hasGradient)));
  async function timed(chunk) {
    defaultDevice(device);
    const started = performance.now();
    const arrays = constants.map((values) => np.array(values));
    const backend = { name: 'jax-js', openPoints: async (job) => pointRunner(job, routines, arrays, chunk) };
    const [source, work] = [modelSourceOf(experiment), { backend, samples: 0, notes: new Set() }];
    const tables = await (experiment.study === 'fit'
      ? runFit(source, experiment, work, unreported)
      : new CaviStudy(source, experiment).run(work, unreported));
    for (const array of arrays) array.dispose();
    return outcomeOf({ ...tables, warnings: [...work.notes] }, (performance.now() - started) / 1000);
  }
  const candidates = [];
  for (const chunk of [2_048, 16_384]) {
    await timed(chunk);
    candidates.push({ ...(await timed(chunk)), setting: `chunks of ${chunk}`, run: () => timed(chunk) });
  }
  return candidates.sort((a, b) => a.seconds - b.seconds)[0];
}
