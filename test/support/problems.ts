import { range } from '../../src/math/arrays.ts';
import { Random } from '../../src/math/random.ts';

/** Seeded normal draws, in arrays of any shape. */
export function normals(seed) {
  const random = new Random(seed, 99).seek(0);
  const draw = (scale, ...shape) =>
    shape.length === 0
      ? Math.fround(scale * random.fillNormal(new Float64Array(1))[0])
      : range(shape[0]).map(() => draw(scale, ...shape.slice(1)));
  return draw;
}

/** z ~ N(mu, 1) and x ~ N(z, 1) at x = 1, with the guide N(m, s²). */
export function oneGaussian({ m = 0, s = 1 } = {}) {
  const source = `
    data { real x; }
    model parameters { real mu; }
    parameters { real z; }
    model { z ~ normal(mu, 1); x ~ normal(z, 1); }
    guide parameters { real m; real logStd; }
    guide { z ~ normal(m, exp(logStd)); }`;
  return { model: { source }, data: { x: 1 }, values: { m, logStd: Math.log(s) } };
}

export const rowOf = (result, estimator, parameter, K) =>
  result.gradients.find(
    (row) => row.estimator === estimator && row.parameter === parameter && (K === undefined || row.K === K),
  );

export const boundOf = (result, objective, K) =>
  result.bounds.find((row) => row.objective === objective && (K === undefined || row.K === K));

export const slopeOf = (result, estimator, parameter) =>
  result.slopes.find((row) => row.estimator === estimator && row.parameter === parameter);

/** How many standard errors the mean of a gradient's coordinate is from `expected`. */
export const zScore = (row, replicates, expected, coordinate = 0) =>
  Math.abs(row.mean[coordinate] - expected) / Math.sqrt(row.variance[coordinate] / replicates);

/** A program's log density and gradient at an unconstrained point. Arguments that depend on a latent are worked out by the backend. */
export async function densityAt(backend, problem, point) {
  const { logW, gradients } = await backend.evaluate({
    ...problem,
    values: { mean: point },
    noise: [point.map(() => 0)],
    parameters: ['mean'],
    estimators: ['reparam'],
  });
  const logQ = -0.5 * point.length * Math.log(2 * Math.PI);
  return { value: logW[0] + logQ, slopes: gradients.reparam.mean };
}

/** An IDX file of 6 × 6 images, each with one bright row. */
export function barImages(count) {
  const pixels = range(36 * count).map((n) => (Math.floor((n % 36) / 6) === Math.floor(n / 36) % 6 ? 255 : 0));
  return Uint8Array.from([0, 0, 8, 3, 0, 0, count >> 8, count & 255, 0, 0, 0, 6, 0, 0, 0, 6, ...pixels]);
}
