import type { Tally } from '../engine/backend.ts';
import { sum } from '../math/arrays.ts';
import type { BatchMoments } from '../math/moments.ts';
import { Estimate, type Figure, finiteOrNull, type Interval } from './estimate.ts';

/** With fewer replicates than this, a standard error says next to nothing, so no interval is given. */
export const FEWEST_FOR_INTERVALS = 8;

/** A measured mean vector, with each batch's share of the error in each coordinate. Undefined values are NaN. */
export class MeanVector {
  readonly mean: number[] = [];
  /** The fewest replicates behind any coordinate. */
  count = Infinity;
  /** What sampling error adds, on average, to the squared norm of the mean. */
  floor = 0;
  protected readonly shares: Float64Array;

  constructor(
    size: number,
    protected readonly batches: number,
  ) {
    this.shares = new Float64Array(size * batches);
  }

  get hasIntervals(): boolean {
    return this.count >= FEWEST_FOR_INTERVALS;
  }

  /** The squared norm without its floor. It is unbiased, and can be negative. */
  squaredNorm(): number {
    return sum(this.mean.map((value) => value * value)) - this.floor;
  }

  /** The dot product of the mean with a fixed vector. */
  along(direction: readonly number[]): Estimate {
    const { batches } = this;
    const shares = new Array<number>(batches).fill(0);
    let value = 0;
    for (let coordinate = 0; coordinate < direction.length; coordinate++) {
      value += direction[coordinate] * this.mean[coordinate];
      for (let batch = 0; batch < batches; batch++)
        shares[batch] += direction[coordinate] * this.shares[coordinate * batches + batch];
    }
    return new Estimate(value, shares);
  }

  /** The norm of the mean as measured, with the floor still in it. */
  norm(): Estimate {
    const squared = this.along(this.mean);
    const norm = Math.sqrt(squared.value);
    return Estimate.of(norm, [[norm > 0 ? 1 / norm : 0, squared]]);
  }

  /**
   * An interval for the true norm, times a factor. `scaled` is the measured norm times that factor, with the error
   * of both.
   *
   * The measured norm T is close to normal even when the true one is near zero, where its square is not. And
   * E[T]² = truth² + floor - Var T. So the interval is made for T, and each end is then moved below the floor.
   */
  normInterval(level = 0.95, scaled = this.norm(), factor = 1): Interval {
    const floor = Math.max(0, this.floor - this.norm().standardError ** 2) * factor ** 2;
    const lessFloor = (value: number): number => Math.sqrt(Math.max(0, Math.max(0, value) ** 2 - floor));
    const margin = scaled.margin(level);
    return [lessFloor(scaled.value - margin), lessFloor(Math.max(scaled.value, Math.sqrt(floor)) + margin)];
  }

  /** The paired difference. The two share their samples, so much of their error cancels within each batch. */
  minus(other: MeanVector): MeanVector {
    const { batches } = this;
    const difference = new MeanVector(this.mean.length, batches);
    for (const [coordinate, value] of this.mean.entries()) difference.mean.push(value - other.mean[coordinate]);
    for (let cell = 0; cell < this.shares.length; cell++) {
      difference.shares[cell] = this.shares[cell] - other.shares[cell];
      difference.floor += (difference.shares[cell] ** 2 * batches) / (batches - 1);
    }
    difference.count = Math.min(this.count, other.count);
    return difference;
  }
}

/** The moments of a run of outputs, such as one gradient, over all batches. */
export class Pooled extends MeanVector {
  readonly variance: number[] = [];
  readonly totalVariance: Estimate;

  constructor(moments: BatchMoments, replicates: number, first: number, size: number) {
    super(size, Math.min(moments.batches, replicates));
    const { count, mean, squares } = moments;
    const { batches } = this;
    const varianceShares = new Array<number>(batches).fill(0);
    for (let coordinate = 0; coordinate < size; coordinate++) {
      const start = (first + coordinate) * moments.batches;
      let n = 0;
      let centre = 0;
      for (let cell = start; cell < start + batches; cell++) {
        n += count[cell];
        if (n > 0) centre += ((mean[cell] - centre) * count[cell]) / n;
      }
      const spread = (cell: number): number => (squares[cell] + count[cell] * (mean[cell] - centre) ** 2) / (n - 1);
      let variance = n > 1 ? 0 : Number.NaN;
      for (let cell = start; cell < start + batches; cell++) variance += spread(cell);
      for (let batch = 0; batch < batches; batch++) {
        const weight = count[start + batch] / n;
        this.shares[coordinate * batches + batch] = weight * (mean[start + batch] - centre);
        varianceShares[batch] += spread(start + batch) - weight * variance;
      }
      this.mean.push(n > 0 ? centre : Number.NaN);
      this.variance.push(variance);
      this.count = Math.min(this.count, n);
      this.floor += variance / n;
    }
    this.totalVariance = new Estimate(sum(this.variance), varianceShares);
  }

  get totalVarianceFigure(): Figure {
    const { totalVariance, hasIntervals } = this;
    return { value: finiteOrNull(totalVariance.value), interval: hasIntervals ? totalVariance.logInterval() : null };
  }
}

/** Of several measurements of one mean, the first with the least sampling error. */
export function quietest<Measured extends { readonly pooled: Pooled }>(
  candidates: readonly Measured[],
): Measured | undefined {
  const noiseOf = ({ pooled }: Measured): number => (Number.isNaN(pooled.floor) ? Infinity : pooled.floor);
  return candidates.reduce((best, other) => (noiseOf(best) <= noiseOf(other) ? best : other), candidates[0]);
}

/** Pools each run of a tally's outputs once. */
export class Pools {
  private readonly known = new Map<string, Pooled>();

  constructor(private readonly tally: Pick<Tally, 'moments' | 'replicates'>) {}

  at(first: number, size: number): Pooled {
    const pooled =
      this.known.get(`${first} ${size}`) ?? new Pooled(this.tally.moments, this.tally.replicates, first, size);
    this.known.set(`${first} ${size}`, pooled);
    return pooled;
  }

  /** The fewest replicates behind anything pooled so far. */
  get fewest(): number {
    return [...this.known.values()].reduce((fewest, { count }) => Math.min(fewest, count), this.tally.replicates);
  }
}
