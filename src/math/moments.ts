/**
 * Count, mean and sum of squared deviations of many outputs, kept apart for a few independent batches of replicates.
 * Replicate r belongs to batch r mod `batches`, so every batch fills at the same pace.
 */
export class BatchMoments {
  readonly count: Float64Array;
  readonly mean: Float64Array;
  readonly squares: Float64Array;

  constructor(
    readonly outputs: number,
    readonly batches: number,
  ) {
    this.count = new Float64Array(outputs * batches);
    this.mean = new Float64Array(outputs * batches);
    this.squares = new Float64Array(outputs * batches);
  }

  /** Chan's update of the cell at `output * batches + batch`. One observation has count 1 and squares 0. */
  add(cell: number, count: number, mean: number, squares: number): void {
    if (count === 0) return;
    const before = this.count[cell];
    const share = count / (before + count);
    const shift = mean - this.mean[cell];
    this.count[cell] = before + count;
    this.mean[cell] += shift * share;
    this.squares[cell] += squares + shift * shift * before * share;
  }

  copy(): BatchMoments {
    const copy = new BatchMoments(this.outputs, this.batches);
    copy.count.set(this.count);
    copy.mean.set(this.mean);
    copy.squares.set(this.squares);
    return copy;
  }
}
