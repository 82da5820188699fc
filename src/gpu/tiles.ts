import { batchesFor, type Job, seedOf } from '../engine/backend.ts';
import type { Combinations } from '../engine/layout.ts';
import { ROLES } from '../engine/sampler.ts';
import { work } from '../ir/schedule.ts';
import { sum } from '../math/arrays.ts';
import { stateSize } from './generate.ts';
import { type KernelSource, mergeKernel, momentsKernel, pullBackKernel, sampleCost, sampleKernel } from './kernels.ts';
import type { Profile } from './profile.ts';
import { type Split, splitJob } from './split.ts';
import type { DispatchValues, Submitter } from './submitter.ts';
import type { BufferSpec } from './workspace.ts';

/** A load or store costs about this many arithmetic statements. */
const MEMORY_COST = 16;
const MOMENT_COST = 4 * MEMORY_COST;

/** Two sources, then their two factors, as `EntryPair` in shaders/importance/moments.wgsl. */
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
  private readonly sample: KernelSource;
  private readonly merge: KernelSource;
  private readonly moments: KernelSource;
  private readonly pullBacks: readonly { kernel: KernelSource; terms: number; cost: number }[];
  private readonly sampleCost: number;
  private readonly stateCost: number;

  constructor(
    private readonly job: Job,
    profile: Profile,
  ) {
    const { sampler, layout, prepared } = job;
    const split = splitJob(job, profile);
    const combinations = layout.combinations(prepared.examples);
    this.split = split;
    this.buffers = {
      states: 4 * stateSize(sampler, layout) * split.statesPerRow * split.examplesPerTile * split.mostReplicates,
      sums: 4 * layout.sumsPerK * layout.Ks.length * split.mostReplicates,
      values_of_k: Uint32Array.from(layout.Ks),
      worst_fault: 4,
      entries: packEntries(combinations),
      moments: 12 * layout.outputs * batchesFor(job),
    };
    this.sample = sampleKernel(job, profile);
    this.merge = mergeKernel(job, profile);
    this.moments = momentsKernel(combinations, profile);
    this.pullBacks = [
      { kernel: pullBackKernel(job, profile), terms: 1, cost: 20 * MEMORY_COST },
      ...ROLES.filter((role) => layout.termsOf(role).length > 0).map((role) => ({
        kernel: pullBackKernel(job, profile, role),
        terms: layout.termsOf(role).length,
        cost: MEMORY_COST * (10 + work(sampler.pullBacks[role]) / 2),
      })),
    ];
    this.sampleCost = sampleCost(job);
    this.stateCost = MEMORY_COST * stateSize(sampler, layout);
    const perK = 4 * this.stateCost + sum(this.pullBacks.map(({ terms, cost }) => terms * cost));
    const perExample = Math.max(...layout.Ks) * this.sampleCost + layout.Ks.length * perK;
    this.replicateCost = prepared.examples * perExample + MOMENT_COST * layout.outputs;
  }

  get kernels(): KernelSource[] {
    return [this.sample, this.merge, this.moments, ...this.pullBacks.map(({ kernel }) => kernel)];
  }

  async run(submitter: Submitter, firstReplicate: number, replicates: number): Promise<void> {
    const { job, split } = this;
    const { layout, prepared } = job;
    const batches = batchesFor(job);
    const common = {
      first_replicate: firstReplicate,
      replicates,
      states_per_row: split.statesPerRow,
      seed: seedOf(job),
      batches,
    };
    await submitter.clear('sums', 4 * replicates * layout.Ks.length * layout.sumsPerK);
    for (let first = 0; first < prepared.examples; first += split.examplesPerTile) {
      const examples = Math.min(split.examplesPerTile, prepared.examples - first);
      const tile = { ...common, first_example: first, examples };
      for (const kIndex of layout.Ks.keys()) await this.fillState(submitter, kIndex, tile);
      for (const { kernel, terms, cost } of this.pullBacks) {
        await submitter.dispatch(kernel, replicates * layout.Ks.length * terms, examples * cost, tile);
      }
    }
    const batchesInTile = Math.min(batches, replicates);
    await submitter.dispatch(
      this.moments,
      layout.outputs * batchesInTile,
      (MOMENT_COST * replicates) / batchesInTile,
      common,
    );
  }

  /** Leaves the sums over a row's first K samples in the state with K's own index. Later states are working space. */
  private async fillState(submitter: Submitter, kIndex: number, tile: DispatchValues): Promise<void> {
    const rows = tile.replicates * tile.examples;
    const merge = (state: number, other: number, count: number): Promise<void> =>
      submitter.dispatch(this.merge, rows * count, 3 * this.stateCost, { ...tile, state, other_state: other });

    for (const [n, { first, end, segmentLength, segments }] of this.split.waves[kIndex].entries()) {
      const state = n === 0 ? kIndex : kIndex + 1;
      const wave = { ...tile, state, first_sample: first, end_sample: end, segment_length: segmentLength };
      await submitter.dispatch(this.sample, rows * segments, segmentLength * this.sampleCost + this.stateCost, wave);
      for (let left = segments; left > 1; left = Math.ceil(left / 2)) {
        await merge(state, state + Math.ceil(left / 2), Math.floor(left / 2));
      }
      if (n > 0) await merge(kIndex, state, 1);
    }
    if (kIndex > 0) await merge(kIndex, kIndex - 1, 1);
  }
}
