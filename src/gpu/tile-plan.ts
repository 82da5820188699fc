import { batchesFor } from '../engine/backend.ts';
import { type Job, largestK } from '../engine/job.ts';
import type { Combinations } from '../engine/layout.ts';
import { sum } from '../math/arrays.ts';
import { type KernelSource, outputKernels } from './kernels.ts';
import { PassPlan } from './pass-plan.ts';
import type { Profile } from './profile.ts';
import { ReplayPlan } from './replay-plan.ts';
import { MEMORY_COST, rowValueCount, type Split, splitJob } from './split.ts';
import type { Submitter } from './submitter.ts';
import type { BufferSpec } from './workspace.ts';

const MOMENT_COST = 4 * MEMORY_COST;

/** Two sources, then their two factors, as `EntryPair` in shaders/importance/outputs.wgsl. */
function packEntries({ sources, factors }: Combinations): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(2 * sources.length);
  const floats = new Float32Array(words.buffer);
  for (let entry = 0; entry < sources.length; entry++) {
    const at = 2 * entry - (entry % 2);
    words[at] = sources[entry];
    floats[at + 2] = factors[entry];
  }
  return words;
}

/** The kernels, buffers and dispatches that take a range of replicates from noise to moments. */
export class TilePlan {
  readonly split: Split;
  readonly buffers: Readonly<Record<string, BufferSpec>>;
  /** The rough cost of one replicate, in the submitter's units. */
  readonly replicateCost: number;
  private readonly passes: readonly PassPlan[];
  private readonly outputs: ReturnType<typeof outputKernels>;

  constructor(
    private readonly job: Job,
    profile: Profile,
  ) {
    const { layout, batch } = job;
    const split = splitJob(job, profile);
    const rows = split.examplesPerTile * split.mostReplicates;
    const combinations = layout.combinations(batch.length);
    const replay = job.replay && new ReplayPlan(job.replay, profile);
    this.split = split;
    this.passes = [...split.waves].map(
      ([pass, waves]) => new PassPlan(job, pass, waves, profile, pass.kind === 'replay' ? replay : undefined),
    );
    this.outputs = outputKernels(combinations, profile);
    this.replicateCost = batch.length * sum(this.passes.map(({ cost }) => cost)) + MOMENT_COST * layout.outputs;
    this.buffers = Object.assign(
      {
        states: 4 * split.stateSize * split.statesPerRow * rows,
        sums: 4 * layout.sumsPerK * layout.Ks.length * split.mostReplicates,
        row_values: 4 * rowValueCount(job) * rows,
        values_of_k: Uint32Array.from(layout.Ks),
        worst_fault: 4,
        entries: packEntries(combinations),
        moments: 12 * layout.outputs * batchesFor(job),
        kept_log_weights: 4 * job.keptLogWeights,
        traced: Uint32Array.from(job.traced),
        traces: 4 * job.traced.length * job.tracedReplicates,
      },
      replay?.buffers(rows, layout.Ks),
      ...this.passes.map((pass) => pass.buffers()),
    );
  }

  get kernels(): KernelSource[] {
    return [...this.passes.flatMap(({ kernels }) => kernels), ...Object.values(this.outputs)];
  }

  async run(submitter: Submitter, firstReplicate: number, replicates: number): Promise<void> {
    const { job, split, outputs } = this;
    const { layout, batch, seed, traced, tracedReplicates } = job;
    const batches = batchesFor(job);
    const common = {
      first_replicate: firstReplicate,
      replicates,
      states_per_row: split.statesPerRow,
      seed,
      batches,
      largest_k: largestK(job),
    };
    const kept = { kept: job.keptLogWeights, kept_replicates: Math.ceil(job.keptLogWeights / largestK(job)) };
    await submitter.clear('sums', 4 * replicates * layout.Ks.length * layout.sumsPerK);
    for (let first = 0; first < batch.length; first += split.examplesPerTile) {
      const tile = {
        ...common,
        ...kept,
        first_example: first,
        examples: Math.min(split.examplesPerTile, batch.length - first),
      };
      for (const pass of this.passes) await pass.run(submitter, tile);
    }
    const batchesInTile = Math.min(batches, replicates);
    await submitter.dispatch(
      outputs.moments,
      layout.outputs * batchesInTile,
      (MOMENT_COST * replicates) / batchesInTile,
      common,
    );
    if (firstReplicate >= tracedReplicates) return;
    await submitter.dispatch(outputs.traces, traced.length * replicates, 2 * MOMENT_COST, {
      ...common,
      kept_replicates: tracedReplicates,
    });
  }
}
