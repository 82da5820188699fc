import { sum } from '../math/arrays.ts';
import { Estimate, type Interval } from './estimate.ts';
import type { Pooled } from './pool.ts';

export interface SignalToNoise {
  /** Null where the signal cannot be told from zero, or there is no noise to divide by. */
  readonly snr: number | null;
  readonly interval: Interval | null;
  /** The log of a positive `snr`, for fitting slopes. */
  readonly log?: Estimate;
}

/**
 * The norm of `signal`'s mean over the root of `noise`'s total variance.
 *
 * The measured norm T is close to normal even when the true one is near zero, where its square is not. And
 * E[T]² = truth² + floor - Var T. So the interval is made for T, and each end is then moved below the floor.
 */
export function signalToNoise(signal: Pooled, noise: Pooled): SignalToNoise {
  const variance = noise.totalVariance;
  if (!signal.hasIntervals || !noise.hasIntervals || !(variance.value > 0)) return { snr: null, interval: null };
  const norm = signal.norm();
  // Some means are exactly zero, such as the wake update's at K = 1.
  if (norm.value === 0 && signal.floor === 0) return { snr: 0, interval: [0, 0] };

  const deviation = Math.sqrt(variance.value);
  const measured = norm.value / deviation;
  const ratio = Estimate.of(measured, [
    [1 / deviation, norm],
    [-measured / (2 * variance.value), variance],
  ]);
  const floor = Math.max(0, signal.floor - norm.standardError ** 2) / variance.value;
  const lessFloor = (value: number): number => Math.sqrt(Math.max(0, Math.max(0, value) ** 2 - floor));
  const interval: Interval = [
    lessFloor(measured - ratio.margin),
    lessFloor(Math.max(measured, Math.sqrt(floor)) + ratio.margin),
  ];
  if (interval[0] === 0) return { snr: null, interval };

  const squaredSignal = norm.value ** 2 - signal.floor;
  const snr = Math.sqrt(squaredSignal) / deviation;
  const log = Estimate.of(Math.log(snr), [
    [norm.value / squaredSignal, norm],
    [-1 / (2 * variance.value), variance],
  ]);
  return { snr, interval, log };
}

/** The least-squares slope of y against x. */
export function fitSlope(points: readonly (readonly [x: number, y: Estimate])[]): Estimate {
  const centre = sum(points.map(([x]) => x)) / points.length;
  const spread = sum(points.map(([x]) => (x - centre) ** 2));
  const parts = points.map(([x, y]) => [(x - centre) / spread, y] as const);
  return Estimate.of(sum(parts.map(([weight, y]) => weight * y.value)), parts);
}
