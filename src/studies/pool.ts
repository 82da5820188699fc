import type { BatchMoments } from '../math/moments.ts';
import { Estimate } from './estimate.ts';

/** With fewer replicates than this, a standard error says next to nothing, so no interval is given. */
export const FEWEST_FOR_INTERVALS = 8;

/** The moments of a run of outputs, such as one gradient, over all batches. Undefined values are NaN. */
export class Pooled {
  /** The fewest replicates behind any coordinate. */
  readonly count: number = Infinity;
  readonly mean: number[] = [];
  readonly variance: number[] = [];
  readonly totalVariance: Estimate;
  /** What sampling error adds, on average, to the squared norm of the mean. */
  readonly floor: number = 0;
  private readonly batches: number;
  /** Each batch's share of the error in each coordinate of the mean. */
  private readonly meanShares: Float64Array;

  constructor(moments: BatchMoments, replicates: number, first: number, size: number) {
    const { count, mean, squares } = moments;
    const batches = Math.min(moments.batches, replicates);
    const varianceShares = new Array<number>(batches).fill(0);
    let totalVariance = 0;
    this.batches = batches;
    this.meanShares = new Float64Array(size * batches);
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
        this.meanShares[coordinate * batches + batch] = weight * (mean[start + batch] - centre);
        varianceShares[batch] += spread(start + batch) - weight * variance;
      }
      this.mean.push(n > 0 ? centre : Number.NaN);
      this.variance.push(variance);
      this.count = Math.min(this.count, n);
      this.floor += variance / n;
      totalVariance += variance;
    }
    this.totalVariance = new Estimate(totalVariance, varianceShares);
  }

  get hasIntervals(): boolean {
    return this.count >= FEWEST_FOR_INTERVALS;
  }

  /** The dot product of the mean with a fixed vector. */
  along(direction: readonly number[]): Estimate {
    const { batches, meanShares } = this;
    const shares = new Array<number>(batches).fill(0);
    let value = 0;
    for (let coordinate = 0; coordinate < direction.length; coordinate++) {
      value += direction[coordinate] * this.mean[coordinate];
      for (let batch = 0; batch < batches; batch++)
        shares[batch] += direction[coordinate] * meanShares[coordinate * batches + batch];
    }
    return new Estimate(value, shares);
  }

  /** The norm of the mean as measured, with the floor still in it. */
  norm(): Estimate {
    const squared = this.along(this.mean);
    const norm = Math.sqrt(squared.value);
    return Estimate.of(norm, [[norm > 0 ? 1 / norm : 0, squared]]);
  }
}
