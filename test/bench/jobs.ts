// What each benchmark asks of its contenders, and how their answers are compared.

import { doublings, range, sum } from '../../src/math/arrays.ts';
import { Random } from '../../src/math/random.ts';
import { normals } from '../support/problems.ts';

const D = 20;
const K = 256;

function gaussianJob(replicates, D = 20, variance = 2 / 3) {
  const random = new Random(1, 0).seek(0);
  const around = (centres, scale) =>
    [...random.fillNormal(new Float64Array(D))].map((noise, d) => centres[d] + scale * noise);
  const mu = around(new Array(D).fill(0), 1);
  const x = around(mu, 1.4);
  const posteriorMean = x.map((value, d) => (value + mu[d]) / 2);
  return {
    mu,
    x,
    mean: around(posteriorMean, 0.01),
    logStd: new Array(D).fill(0.5 * Math.log(variance)),
    K: [K],
    replicates,
  };
}

const sweepJob = (replicates) => ({ ...gaussianJob(replicates), K: doublings(1, 1_024) });

function logisticJob(replicates, N = 512, D = 24) {
  const X = normals(3)(1, N, D);
  const y = normals(4)(1, N).map((noise) => Number(noise > 0));
  return {
    X,
    y,
    mean: new Array(D).fill(0),
    logStd: new Array(D).fill(Math.log(0.09 * Math.sqrt(512 / N))),
    K: [K],
    replicates,
  };
}

/** Throws unless two contenders' moments agree within Monte Carlo error. */
function checkMoments(a, b, varianceTolerance = 0.1) {
  for (const [estimator, means] of a.last.mean.entries()) {
    const [varianceA, varianceB] = [a, b].map(({ last }) => last.variance[estimator]);
    const zScores = means.map(
      (mean, n) =>
        (mean - b.last.mean[estimator][n]) /
        Math.sqrt(varianceA[n] / a.job.replicates + varianceB[n] / b.job.replicates),
    );
    // Five standard errors for up to 48 coordinates, and the same chance of a false alarm for more.
    const most = Math.sqrt(25 + 2 * Math.log(Math.max(1, means.length / 48)));
    const worst = Math.max(...zScores.map(Math.abs));
    const ratio = sum(varianceA) / sum(varianceB);
    if (!(worst < most && Math.abs(ratio - 1) < varianceTolerance)) {
      throw new Error(
        `${a.name} and ${b.name} disagree on estimator ${estimator + 1}: variance ratio ${ratio}, largest z-score ${worst}.`,
      );
    }
  }
}

/** Throws unless the lanes of two contenders end in the same place, within their own spread. */
function checkLanes(a, b) {
  const moments = ({ last: { values, moments: known } }, n) => {
    if (known) return known[n];
    const mean = sum(values.map((lane) => lane[n])) / values.length;
    return [mean, sum(values.map((lane) => (lane[n] - mean) ** 2)) / values.length ** 2];
  };
  for (const n of (a.last.moments ?? a.last.values[0]).keys()) {
    const [[meanA, errorA], [meanB, errorB]] = [moments(a, n), moments(b, n)];
    const zScore = (meanA - meanB) / Math.sqrt(errorA + errorB);
    if (!(Math.abs(zScore) < 5.5))
      throw new Error(`${a.name} and ${b.name} disagree on coordinate ${n}: z-score ${zScore}.`);
  }
}

const training = { x: normals(1)(Math.SQRT2, 1_024, D), K: 64, lanes: 64, rate: 0.01, steps: 1_000 };

const filtering = (replicates) => ({
  x: normals(2)(1.5, 100),
  K: 128,
  replicates,
  values: { a: 0.9, c: 1, qA: 0.5, qC: 0.4, qB: 0.1, logStd: -0.2 },
});

/** Soft stripes, which a network starts to learn within a few steps. */
const pixels = range(256).map((n) =>
  range(784).map((at) => Math.round(255 * Math.max(0, Math.sin(at / 9 + (n % 4) / 4)) ** 2)),
);
const encoding = { pixels, batchSize: 32, K: 8, steps: 30, rate: 0.001 };
/** Forward and both backward products, at two operations for each weight. The first layer has no input to pass back to. */
const FLOP_PER_STEP = 6 * 32 * (8 * (50 * 200 + 200 * 200 + 200 * 784) + 200 * 200 + 200 * 100) + 4 * 32 * 784 * 200;

function checkBounds(a, b) {
  if (!(Math.abs(a.last.bound / b.last.bound - 1) < 0.1))
    throw new Error(`${a.name} reached a bound of ${a.last.bound}, and ${b.name} ${b.last.bound}.`);
}

/** Both take the same random bits, so only rounding parts them. */
function checkPosteriors({ name, last: a }, { name: other, last: b }) {
  const agree = a.rows.every(
    ({ mean, sd }, n) => Math.max(Math.abs(mean - b.rows[n].mean), Math.abs(sd - b.rows[n].sd)) < 0.05 * sd,
  );
  if (!(agree && Math.abs(a.logEvidence - b.logEvidence) < 0.05))
    throw new Error(`${name} and ${other} find different posteriors.`);
}

const IN_BROWSER = ['lab, WebGPU', 'lab, CPU', 'jax-js, WebGPU', 'jax-js, Wasm'];
const forEach = (names, job) => Object.fromEntries(names.map((name) => [name, job]));

/** One of the jobs of `estimator-lab bench`. */
function wholeStudy(named) {
  return {
    kind: 'density',
    title: named,
    unit: 'runs/s',
    jobs: forEach(IN_BROWSER, { named }),
    amount: () => 1,
    check: checkPosteriors,
  };
}

/** A size that suits no tile. From few replicates, a variance is known only roughly. */
function oddSize(title, job, samples) {
  return {
    kind: 'snr',
    title,
    unit: 'thousand samples/s',
    jobs: forEach(['lab, WebGPU', 'jax-js, WebGPU', 'JAX'], { ...job, K: [samples] }),
    amount: ({ replicates }) => (replicates * samples) / 1e3,
    check: (a, b) => checkMoments(a, b, Math.max(0.1, 10 / Math.sqrt(job.replicates))),
  };
}

export const BENCHMARKS = {
  snr: {
    title: `Gaussian job: D = ${D}, K = ${K}, six estimators`,
    unit: 'million samples/s',
    // Each gets enough replicates for a run of a second or more, so that fixed costs do not decide its rate.
    jobs: {
      'lab, WebGPU': gaussianJob(32_768),
      'lab, WebGPU, DReG typed': gaussianJob(32_768),
      'lab, CPU': gaussianJob(32_768),
      'jax-js, WebGPU': gaussianJob(2_048),
      'jax-js, Wasm': gaussianJob(4_096),
      JAX: gaussianJob(32_768),
    },
    amount: ({ replicates }) => (replicates * K) / 1e6,
    check: checkMoments,
  },
  sweep: {
    kind: 'snr',
    title: 'The same job at K = 1, 2, 4, …, 1,024',
    unit: 'thousand replicates/s',
    jobs: { 'lab, WebGPU': sweepJob(32_768), JAX: sweepJob(4_096) },
    amount: ({ replicates }) => replicates / 1e3,
    check: checkMoments,
  },
  logistic: {
    kind: 'snr',
    title: `Logistic regression: 512 × 24, K = ${K}, six estimators`,
    unit: 'thousand samples/s',
    jobs: {
      'lab, WebGPU': logisticJob(2_048),
      'lab, CPU': logisticJob(512),
      'jax-js, WebGPU': logisticJob(256),
      'jax-js, Wasm': logisticJob(512),
      JAX: logisticJob(2_048),
    },
    amount: ({ replicates }) => (replicates * K) / 1e3,
    check: checkMoments,
  },
  train: {
    title: 'Training: 64 lanes of DReG on the Gaussian problem, K = 64, 460 parameters, 1,000 steps',
    unit: 'thousand lane-steps/s',
    jobs: forEach([...IN_BROWSER, 'JAX'], training),
    amount: ({ lanes, steps }) => (lanes * steps) / 1e3,
    check: checkLanes,
  },
  filter: {
    title: 'Particle filter with gradients: T = 100, K = 128, systematic resampling',
    unit: 'million particle-steps/s',
    jobs: {
      'lab, WebGPU': filtering(2_048),
      'lab, CPU': filtering(512),
      'jax-js, WebGPU': filtering(256),
      'jax-js, Wasm': filtering(256),
      JAX: filtering(2_048),
    },
    amount: ({ x, K, replicates }) => (x.length * K * replicates) / 1e6,
    check: checkLanes,
  },
  vae: {
    title: `Auto-encoder: 784-200-200-50, batch 32, K = 8, IWAE, ${(FLOP_PER_STEP / 1e9).toFixed(3)} GFLOP a step`,
    unit: 'GFLOP/s',
    jobs: forEach([...IN_BROWSER, 'JAX'], encoding),
    amount: ({ steps }) => (steps * FLOP_PER_STEP) / 1e9,
    check: checkBounds,
  },
  fit: wholeStudy('fit: 37 groups, 1,001 rows'),
  cavi: wholeStudy('cavi: 5 latents'),
  narrow: oddSize('Gaussian: D = 1, K = 1', gaussianJob(2 ** 20, 1), 1),
  wide: oddSize('Gaussian: D = 999, K = 49', gaussianJob(512, 999, 0.51), 49),
  deep: oddSize('Gaussian: D = 3, K = a million', gaussianJob(16, 3), 1_000_000),
  short: oddSize('Logistic regression: 10 × 3, K = 33', logisticJob(32_768, 10, 3), 33),
  long: oddSize('Logistic regression: 100,000 × 3, K = 7', logisticJob(64, 100_000, 3), 7),
};
