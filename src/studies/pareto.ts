import { range, sum } from '../math/arrays.ts';
import { type Figure, UNKNOWN } from './estimate.ts';

/** Above this, averages of importance weights converge too slowly to be trusted (Vehtari et al. 2024). */
export const UNRELIABLE_PARETO_K = 0.7;
const FEWEST_WEIGHTS = 100;

/** The shape of a generalised Pareto distribution, by Zhang and Stephens' posterior mean. `sorted` ascends. */
function fitShape(sorted: readonly number[]): number {
  const n = sorted.length;
  const points = 30 + Math.floor(Math.sqrt(n));
  const quartile = sorted[Math.floor(n / 4 + 0.5) - 1];
  const shapeAt = (theta: number): number => sum(sorted.map((x) => Math.log1p(-theta * x))) / n;
  const grid = range(points).map((j) => 1 / sorted[n - 1] + (1 - Math.sqrt(points / (j + 0.5))) / (3 * quartile));
  const logLikelihoods = grid.map((theta) => n * (Math.log(-theta / shapeAt(theta)) - shapeAt(theta) - 1));
  const best = Math.max(...logLikelihoods);
  const weights = logLikelihoods.map((value) => Math.exp(value - best));
  return shapeAt(sum(grid.map((theta, j) => theta * weights[j])) / sum(weights));
}

/** Pareto k̂: how heavy the tail of the weights is. They have 1 / k̂ finite moments. */
export function paretoK(logWeights: Float64Array): Figure {
  const { length } = logWeights;
  const size = Math.ceil(Math.min(length / 5, 3 * Math.sqrt(length)));
  const [cutoff, ...tail] = logWeights.toSorted().subarray(length - size - 1);
  // A discrete guide gives a few values over and over, and they have no tail to fit.
  if (length < FEWEST_WEIGHTS || new Set(tail).size < size / 2) return UNKNOWN;
  const top = tail[size - 1];
  const fitted = fitShape(tail.map((logWeight) => -Math.exp(logWeight - top) * Math.expm1(cutoff - logWeight)));
  // PSIS pulls the estimate slightly toward 1/2, as ten more weights would.
  const value = (size * fitted + 10 * 0.5) / (size + 10);
  const margin = (1.96 * Math.max(0.5, 1 + value)) / Math.sqrt(size);
  return Number.isFinite(value) ? { value, interval: [value - margin, value + margin] } : UNKNOWN;
}
