// Three measures of signal against noise. Each takes the mean from `signal` and the variance from `noise`.

import { sum } from '../../math/arrays.ts';
import { Estimate, EXACTLY_ZERO, type Figure, UNKNOWN } from '../estimate.ts';
import type { Pooled } from '../pool.ts';

/** The norm of the mean over the root of the total variance. `log` is its log, for fitting slopes. */
export function normSnr(signal: Pooled, noise: Pooled): Figure & { readonly log?: Estimate } {
  const variance = noise.totalVariance;
  if (!signal.hasIntervals || !noise.hasIntervals || !(variance.value > 0)) return UNKNOWN;
  const norm = signal.norm();
  // Some means are exactly zero, such as the wake update's at K = 1.
  if (norm.value === 0 && signal.floor === 0) return EXACTLY_ZERO;

  const deviation = Math.sqrt(variance.value);
  const measured = norm.value / deviation;
  const ratio = Estimate.of(measured, [
    [1 / deviation, norm],
    [-measured / (2 * variance.value), variance],
  ]);
  const interval = signal.normInterval(0.95, ratio, 1 / deviation);
  if (interval[0] === 0) return { value: null, interval };

  const squaredNorm = signal.squaredNorm();
  const value = Math.sqrt(squaredNorm) / deviation;
  const log = Estimate.of(Math.log(value), [
    [norm.value / squaredNorm, norm],
    [-1 / (2 * variance.value), variance],
  ]);
  return { value, interval, log };
}

/** |mean| / sd of each coordinate that varies, averaged. Use it only where the norm SNR is resolved. */
export function coordinateSnr(signal: Pooled, noise: Pooled): Figure {
  const varying = noise.variance.filter((variance) => variance > 0).length;
  const weights = noise.variance.map((variance) => (variance > 0 ? 1 / (varying * Math.sqrt(variance)) : 0));
  const average = (size: (mean: number, error: number) => number): number =>
    sum(signal.mean.map((mean, n) => weights[n] * size(Math.abs(mean), Math.sqrt(signal.variance[n] / signal.count))));
  const measured = signal.along(signal.mean.map((mean, n) => Math.sign(mean) * weights[n]));
  const withNoise = Estimate.of(measured.value, [
    [1, measured],
    [-measured.value / (2 * noise.totalVariance.value), noise.totalVariance],
  ]);
  // A coordinate whose mean is lost in its error may truly be zero, and the lower end allows for that.
  const resolved = average((mean, error) => (mean > 2 * error ? mean : 0));
  const value = average((mean, error) => Math.sqrt(Math.max(0, mean ** 2 - error ** 2)));
  return {
    value,
    interval: [Math.max(0, Math.min(value, resolved) - withNoise.margin()), measured.value + withNoise.margin()],
  };
}

/**
 * The root mean square of an estimate's part along the mean, over that of its part across it. Use it only where the
 * norm SNR is resolved. The variance along the mean comes from the spread of the batches, so the interval is wide.
 */
export function directionalSnr(signal: Pooled, noise: Pooled): Figure {
  const norm = signal.norm();
  const { shares } = noise.along(signal.mean.map((mean) => mean / norm.value));
  const squares = shares.map((share) => (noise.count * share ** 2 * shares.length) / (shares.length - 1));
  const alongVariance = new Estimate(
    sum(squares),
    squares.map((square) => square - sum(squares) / shares.length),
  );
  const along = signal.squaredNorm() + alongVariance.value;
  const across = noise.totalVariance.value - alongVariance.value;
  if (signal.mean.length < 2 || !(across > 0 && along > 0)) return UNKNOWN;
  const value = Math.sqrt(along / across);
  const estimate = Estimate.of(value, [
    [(value * norm.value) / along, norm],
    [(value / 2) * (1 / along + 1 / across), alongVariance],
    [-value / (2 * across), noise.totalVariance],
  ]);
  return { value, interval: estimate.logInterval() };
}

/** The least-squares slope of y against x. */
export function fitSlope(points: readonly (readonly [x: number, y: Estimate])[]): Estimate {
  const centre = sum(points.map(([x]) => x)) / points.length;
  const spread = sum(points.map(([x]) => (x - centre) ** 2));
  const parts = points.map(([x, y]) => [(x - centre) / spread, y] as const);
  return Estimate.of(sum(parts.map(([weight, y]) => weight * y.value)), parts);
}
