// A distribution over one latent, held on a grid. The trapezoid rule is then very accurate for smooth densities.

import { dot, largest, sum } from '../../math/arrays.ts';
import type { Moments } from './tables.ts';

export const FEWEST_NODES = 48;

/** Nodes at centre + scale × sinh(t), for evenly spaced t: close together in the middle, and far apart in the tails. */
export class Grid {
  readonly offsets: Float64Array;
  readonly widths: Float64Array;

  /** `low` and `high` are offsets from the centre. */
  constructor(
    readonly centre: number,
    scale: number,
    low: number,
    high: number,
    count: number,
  ) {
    const first = Math.asinh(low / scale);
    const step = (Math.asinh(high / scale) - first) / (count - 1);
    this.offsets = Float64Array.from({ length: count }, (_, n) => scale * Math.sinh(first + n * step));
    this.widths = this.offsets.map((offset) => step * Math.hypot(scale, offset));
  }
}

export class Factor implements Moments {
  readonly masses: Float64Array;
  /** The log of the integral of what it was made from. */
  readonly logTotal: number;
  readonly mean: number;
  readonly sd: number;
  readonly entropy: number;

  /** The log densities need not be normalised. */
  constructor(
    readonly grid: Grid,
    readonly logDensities: Float64Array,
  ) {
    const { centre, offsets, widths } = grid;
    const top = largest(logDensities);
    const raw = logDensities.map((value, n) => Math.exp(value - top) * widths[n]);
    const total = sum(raw);
    this.masses = raw.map((value) => value / total);
    this.logTotal = top + Math.log(total);
    const shift = dot(this.masses, offsets);
    this.mean = centre + shift;
    this.sd = Math.sqrt(this.expect(offsets.map((offset) => (offset - shift) ** 2)));
    this.entropy = Math.log(total) - this.expect(logDensities.map((value) => value - top));
  }

  /** Moments that are not a factor already stand for a Gaussian. */
  static of(moments: Moments): Factor {
    if (moments instanceof Factor) return moments;
    const { mean, sd } = moments;
    const grid = new Grid(mean, 2 * sd, -7.5 * sd, 7.5 * sd, FEWEST_NODES);
    return new Factor(
      grid,
      grid.offsets.map((offset) => -0.5 * (offset / sd) ** 2),
    );
  }

  /** What using every other node would do to `logTotal`. The grid's own error is far smaller. */
  get coarseError(): number {
    return Math.abs(Math.log(2 * sum(this.masses.filter((_, n) => n % 2 === 0))));
  }

  /** The nodes as distances from the mean. */
  get deviations(): Float64Array {
    const shift = dot(this.masses, this.grid.offsets);
    return this.grid.offsets.map((offset) => offset - shift);
  }

  /** The mean of a function, from its values at the nodes. */
  expect(values: Float64Array): number {
    return sum(this.masses.map((mass, n) => (mass > 0 ? mass * values[n] : 0)));
  }

  /** The deviations at which the distribution function has these values, with each node's mass spread over its width. */
  quantiles(shares: Float64Array): Float64Array {
    const { masses, deviations, grid } = this;
    return shares.map((share) => {
      let [node, rest] = [0, share];
      for (; node < masses.length - 1 && rest > masses[node]; node++) rest -= masses[node];
      return deviations[node] + grid.widths[node] * (Math.min(1, rest / masses[node]) - 0.5);
    });
  }
}
