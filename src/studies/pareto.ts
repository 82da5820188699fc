import { dot, largest, logSumOfExps, range, sum } from '../math/arrays.ts';
import { type Figure, UNKNOWN } from './estimate.ts';

/** Above this, averages of importance weights converge too slowly to be trusted (Vehtari et al. 2024). */
export const UNRELIABLE_PARETO_K = 0.7;
const FEWEST_WEIGHTS = 100;

/** The shape and scale of a generalised Pareto distribution, by Zhang and Stephens' posterior mean. `sorted` ascends. */
function fitTail(sorted: readonly number[]): { shape: number; scale: number } {
  const n = sorted.length;
  const points = 30 + Math.floor(Math.sqrt(n));
  const quartile = sorted[Math.floor(n / 4 + 0.5) - 1];
  const shapeAt = (theta: number): number => sum(sorted.map((x) => Math.log1p(-theta * x))) / n;
  const grid = range(points).map((j) => 1 / sorted[n - 1] + (1 - Math.sqrt(points / (j + 0.5))) / (3 * quartile));
  const logLikelihoods = grid.map(shapeAt).map((shape, j) => n * (Math.log(-grid[j] / shape) - shape - 1));
  const best = Math.max(...logLikelihoods);
  const weights = logLikelihoods.map((value) => Math.exp(value - best));
  const theta = dot(grid, weights) / sum(weights);
  return { shape: shapeAt(theta), scale: -shapeAt(theta) / theta };
}

/** In ascending order. Most values are turned away by a bar, so that few have to be sorted. */
function highest(values: Float64Array, count: number): Float64Array {
  // The bar comes from a part of the values, so at least `count` of them reach it.
  const part = values.slice(0, Math.ceil(Math.sqrt(count * values.length))).sort();
  const bar = part[part.length - count];
  return values
    .filter((value) => !(value < bar))
    .sort()
    .slice(-count);
}

/** The largest weights, as excesses over the next one in units of the very largest, with the fit to them. */
function tailOf(
  logWeights: Float64Array,
): { shape: number; scale: number; size: number; cutoff: number; top: number } | undefined {
  const { length } = logWeights;
  const size = Math.ceil(Math.min(length / 5, 3 * Math.sqrt(length)));
  const [cutoff, ...tail] = highest(logWeights, size + 1);
  // A discrete guide gives a few values over and over, and they have no tail to fit.
  if (length < FEWEST_WEIGHTS || new Set(tail).size < size / 2) return undefined;
  const top = tail[size - 1];
  const { shape, scale } = fitTail(
    tail.map((logWeight) => -Math.exp(logWeight - top) * Math.expm1(cutoff - logWeight)),
  );
  // PSIS pulls the estimate slightly toward 1/2, as ten more weights would.
  return Number.isFinite(shape)
    ? { shape: (size * shape + 10 * 0.5) / (size + 10), scale, size, cutoff, top }
    : undefined;
}

/** Pareto k̂: how heavy the tail of the weights is. They have 1 / k̂ finite moments. */
export function paretoK(logWeights: Float64Array): Figure {
  const tail = tailOf(logWeights);
  if (!tail) return UNKNOWN;
  const margin = (1.96 * Math.max(0.5, 1 + tail.shape)) / Math.sqrt(tail.size);
  return { value: tail.shape, interval: [tail.shape - margin, tail.shape + margin] };
}

/** Normalised weights, with the largest replaced by the quantiles of the fit to them. */
export function smoothedWeights(logWeights: Float64Array): Float64Array {
  const top = largest(logWeights);
  const weights = logWeights.map((value) => Math.exp(value - top));
  const tail = tailOf(logWeights);
  if (tail) {
    const { shape, scale, size, cutoff } = tail;
    const places = range(weights.length).filter((n) => logWeights[n] >= cutoff);
    for (const [rank, place] of places
      .sort((a, b) => logWeights[a] - logWeights[b])
      .slice(-size)
      .entries()) {
      const excess = (scale * Math.expm1(-shape * Math.log1p(-(rank + 0.5) / size))) / shape;
      weights[place] = Math.min(1, Math.exp(cutoff - top) + excess);
    }
  }
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** With its standard error. A faulty draw has no weight. */
export function logMeanWeight(logWeights: Float64Array): { value: number; error: number } {
  const sound = logWeights.filter(Number.isFinite);
  const logTotal = logSumOfExps(sound);
  const squares = Math.exp(logSumOfExps(sound.map((value) => 2 * (value - logTotal))));
  return {
    value: logTotal - Math.log(logWeights.length),
    error: Math.sqrt(Math.max(0, squares - 1 / logWeights.length)),
  };
}
