import { batchesAcross, type Tally } from '../engine/backend.ts';
import { type Job, largestK } from '../engine/job.ts';
import { BatchMoments } from '../math/moments.ts';
import { Estimates } from './estimates.ts';

/** What some consecutive replicates gave. */
export interface Stretch {
  /** Every output of one replicate, and then of the next. */
  readonly outputs: Float64Array;
  readonly logWeights: Float64Array;
  readonly fault: number;
}

/** Takes a job's replicates to their moments, in order. It makes no difference which thread worked each out. */
export class ReplicateRunner {
  replicates: number;
  private fault = 0;
  private readonly moments: BatchMoments;
  private readonly traces: Float64Array;
  private readonly estimates: Estimates;

  constructor(private readonly job: Job) {
    this.replicates = job.firstReplicate ?? 0;
    this.moments = new BatchMoments(job.layout.outputs, batchesAcross(job.layout.outputs));
    this.traces = new Float64Array(job.traced.length * job.tracedReplicates);
    this.estimates = new Estimates(job);
  }

  /** Adds the next replicate. Pauses after it, and often within a long one. */
  *step(): Generator<void> {
    yield* this.estimates.run(this.replicates, this.job.lanes);
    this.add((number) => this.estimates.output(number));
    yield;
  }

  /** Adds the next replicates, which another thread has worked out. */
  take({ outputs, logWeights, fault }: Stretch): void {
    if (logWeights.length > 0) this.estimates.logWeights.set(logWeights, this.replicates * largestK(this.job));
    this.fault = Math.max(this.fault, fault);
    for (let first = 0; first < outputs.length; first += this.moments.outputs)
      this.add((number) => outputs[first + number]);
  }

  tally(): Tally {
    const { replicates, moments, traces } = this;
    const { logWeights, fault } = this.estimates;
    return { replicates, moments, traces, logWeights, fault: Math.max(this.fault, fault) };
  }

  private add(output: (number: number) => number): void {
    const { moments } = this;
    const { traced, tracedReplicates } = this.job;
    const replicate = this.replicates++;
    for (let number = 0; number < moments.outputs; number++) {
      const value = output(number);
      if (!Number.isNaN(value)) moments.add(number * moments.batches + (replicate % moments.batches), 1, value, 0);
    }
    if (replicate >= tracedReplicates) return;
    for (const [place, number] of traced.entries()) this.traces[place * tracedReplicates + replicate] = output(number);
  }
}

export function stretchOf(job: Job, estimates: Estimates, first: number, count: number): Stretch {
  const [size, K] = [job.layout.outputs, largestK(job)];
  const outputs = new Float64Array(count * size);
  for (let n = 0; n < count; n++) {
    Array.from(estimates.run(first + n));
    for (let number = 0; number < size; number++) outputs[n * size + number] = estimates.output(number);
  }
  return { outputs, logWeights: estimates.logWeights.slice(first * K, (first + count) * K), fault: estimates.fault };
}
