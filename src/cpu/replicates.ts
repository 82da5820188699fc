import { batchesAcross, type Tally } from '../engine/backend.ts';
import type { Job } from '../engine/job.ts';
import { BatchMoments } from '../math/moments.ts';
import { Estimates } from './estimates.ts';

/** Takes a job's replicates to their moments, one after another. */
export class ReplicateRunner {
  replicates = 0;
  private readonly moments: BatchMoments;
  private readonly traces: Float64Array;
  private readonly estimates: Estimates;

  constructor(private readonly job: Job) {
    this.moments = new BatchMoments(job.layout.outputs, batchesAcross(job.layout.outputs));
    this.traces = new Float64Array(job.traced.length * job.tracedReplicates);
    this.estimates = new Estimates(job);
  }

  /** Pauses after each replicate, and often within a long one. */
  *run(): Generator<void> {
    while (this.replicates < this.job.replicates) {
      yield* this.estimates.run(this.replicates, this.job.lanes);
      this.addToMoments();
      this.replicates++;
      yield;
    }
  }

  tally(): Tally {
    const { replicates, moments, traces, estimates } = this;
    return { replicates, moments, traces, fault: estimates.fault, logWeights: estimates.logWeights };
  }

  private addToMoments(): void {
    const { moments, replicates: replicate } = this;
    const { traced, tracedReplicates } = this.job;
    for (let number = 0; number < moments.outputs; number++) {
      const value = this.estimates.output(number);
      if (!Number.isNaN(value)) moments.add(number * moments.batches + (replicate % moments.batches), 1, value, 0);
    }
    if (replicate >= tracedReplicates) return;
    for (const [place, number] of traced.entries())
      this.traces[place * tracedReplicates + replicate] = this.estimates.output(number);
  }
}
