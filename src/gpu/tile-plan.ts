import { type Job, largestK, rowsPerReplicate } from '../engine/job.ts';
import { sum } from '../math/arrays.ts';
import type { Reach } from './ending.ts';
import type { FilterPlan } from './filter-plan.ts';
import { stateBytes } from './generate-sampler.ts';
import type { KernelSource } from './kernels.ts';
import { PassPlan } from './pass-plan.ts';
import type { Profile } from './profile.ts';
import { ReplayPlan } from './replay-plan.ts';
import type { BufferSpec } from './residence.ts';
import { rowValueCount, type Split, splitJob } from './split.ts';
import type { DispatchValues, Submitter } from './submitter.ts';

/** The kernels, buffers and dispatches that take a range of replicates from noise to their states, or to their rows of sums. */
export class TilePlan {
  readonly split: Split;
  readonly buffers: Readonly<Record<string, BufferSpec>>;
  /** The rough cost of one replicate, in the submitter's units. */
  readonly replicateCost: number;
  /** The most threads that a kernel which uses scratch memory can have. */
  readonly mostThreads: number;
  private readonly passes: readonly PassPlan[];

  /** A particle filter's code is loaded only for a job that has one. */
  static async of(job: Job, profile: Profile, reach: Reach): Promise<TilePlan> {
    return new TilePlan(
      job,
      profile,
      reach,
      job.filter && new (await import('./filter-plan.ts')).FilterPlan(job, job.filter, profile),
    );
  }

  private constructor(
    private readonly job: Job,
    profile: Profile,
    private readonly reach: Reach,
    private readonly filter?: FilterPlan,
  ) {
    const { layout, lanes } = job;
    const split = splitJob(job, profile, filter?.runs);
    const rows = split.examplesPerTile * split.mostReplicates;
    const replay = job.replay && new ReplayPlan(job.replay, profile);
    this.split = split;
    this.mostThreads = job.filter
      ? Infinity
      : rows * split.statesPerRow * Math.max(1, ...job.passes.map(({ terms }) => terms.all.length));
    this.passes = [...split.waves].map(
      ([pass, waves], n) =>
        new PassPlan(job, pass, waves, profile, n === 0 ? reach : 'terms', pass.kind === 'replay' ? replay : undefined),
    );
    this.replicateCost = rowsPerReplicate(job) * (sum(this.passes.map(({ cost }) => cost)) + (this.filter?.cost ?? 0));
    const spareThreads = Math.max(...this.kernels.map(({ teamSize = 1 }) => teamSize)) - 1;
    const coordinates = lanes?.shifts[0].length ?? 0;
    const shifts = new Float32Array(coordinates * job.replicates);
    for (const [lane, own] of lanes?.shifts.entries() ?? []) shifts.set(own, lane * coordinates);
    this.buffers = Object.assign(
      {
        states: stateBytes(split.stateSize, split.statesPerRow * rows + spareThreads),
        sums: reach === 'states' ? 0 : 4 * layout.sumsPerK * layout.Ks.length * split.mostReplicates,
        row_values: 4 * rowValueCount(job) * rows,
        values_of_k: Uint32Array.from(layout.Ks),
        worst_fault: 4,
        kept_log_weights: 4 * job.keptLogWeights,
        lane_seeds: Uint32Array.from(lanes?.seeds ?? []),
        shifts,
      },
      replay?.buffers(rows, layout.Ks),
      this.filter?.buffers(split.mostReplicates),
      ...this.passes.map((pass) => pass.rows.buffers(split.mostReplicates, rows)),
    );
  }

  get kernels(): KernelSource[] {
    return [...this.passes.flatMap(({ kernels }) => kernels), ...(this.filter?.kernels ?? [])];
  }

  /** Returns what later kernels have to be told. */
  async run(submitter: Submitter, firstReplicate: number, replicates: number, step = 0): Promise<DispatchValues> {
    const { job, split } = this;
    const { layout, batch, seed, lanes } = job;
    const common = {
      first_replicate: firstReplicate,
      replicates,
      seed,
      step,
      pool: batch.length,
      batch_size: lanes?.examplesPerStep ?? 0,
      largest_k: largestK(job),
      kept: job.keptLogWeights,
      kept_replicates: Math.ceil(job.keptLogWeights / largestK(job)),
    };
    if (this.reach !== 'states') await submitter.clear('sums', 4 * replicates * layout.Ks.length * layout.sumsPerK);
    const rows = rowsPerReplicate(job);
    for (let first = 0; first < rows; first += split.examplesPerTile) {
      const tile = { ...common, first_example: first, examples: Math.min(split.examplesPerTile, rows - first) };
      for (const pass of this.passes) await pass.run(submitter, tile);
    }
    for (let repeat = 0; repeat < rows && this.filter; repeat++) await this.filter.run(submitter, common, repeat);
    return common;
  }
}
