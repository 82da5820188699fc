import { batchesFor, type Job } from '../engine/backend.ts';
import { work } from '../ir/schedule.ts';
import { sum } from '../math/arrays.ts';
import { stateSize } from './generate.ts';
import { sampleCost } from './kernels.ts';
import type { Split } from './split.ts';
import type { DispatchValues, Kernel, Submitter } from './submitter.ts';

/** A load or store costs about this many arithmetic statements. */
const MEMORY_COST = 16;

export type Kernels = Readonly<Record<'sample' | 'merge' | 'pullBack' | 'moments', Kernel>>;

/** Records the dispatches that take a range of replicates from noise to moments. */
export class TileRunner {
  /** The rough cost of one replicate, in the submitter's units. */
  readonly replicateCost: number;
  private readonly sampleCost: number;
  private readonly stateCost: number;
  private readonly termCost: number;

  constructor(
    private readonly job: Job,
    private readonly split: Split,
    private readonly kernels: Kernels,
    private readonly submitter: Submitter,
  ) {
    const { sampler, layout, prepared } = job;
    this.sampleCost = sampleCost(job);
    this.stateCost = MEMORY_COST * stateSize(sampler, layout);
    this.termCost = (MEMORY_COST * (10 + sum(Object.values(sampler.pullBacks).map(work)) / 3)) / 2;
    const perK = 4 * this.stateCost + (layout.terms.length + 1) * this.termCost;
    const perExample = Math.max(...layout.Ks) * this.sampleCost + layout.Ks.length * perK;
    this.replicateCost = prepared.examples * perExample + 6 * MEMORY_COST * layout.outputs;
  }

  async run(firstReplicate: number, replicates: number): Promise<void> {
    const { job, split, kernels, submitter } = this;
    const { layout, prepared, noise } = job;
    const batches = batchesFor(job);
    const common = {
      first_replicate: firstReplicate,
      replicates,
      states_per_row: split.statesPerRow,
      seed: 'seed' in noise ? noise.seed : 0,
      batches,
    };
    await submitter.clear('sums', 4 * replicates * layout.Ks.length * layout.sumsPerK);
    for (let first = 0; first < prepared.examples; first += split.examplesPerTile) {
      const examples = Math.min(split.examplesPerTile, prepared.examples - first);
      const tile = { ...common, first_example: first, examples };
      for (const kIndex of layout.Ks.keys()) await this.fillState(kIndex, tile);
      const threads = replicates * layout.Ks.length * (layout.terms.length + 1);
      await submitter.dispatch(kernels.pullBack, threads, examples * this.termCost, tile);
    }
    const cost = 6 * MEMORY_COST * (1 + replicates / batches);
    await submitter.dispatch(kernels.moments, layout.outputs * Math.min(batches, replicates), cost, common);
  }

  /** Leaves the sums over a row's first K samples in the state with K's own index. Later states are working space. */
  private async fillState(kIndex: number, tile: DispatchValues): Promise<void> {
    const { kernels, submitter } = this;
    const rows = tile.replicates * tile.examples;
    const merge = (state: number, other: number, count: number): Promise<void> =>
      submitter.dispatch(kernels.merge, rows * count, 3 * this.stateCost, { ...tile, state, other_state: other });

    for (const [n, { first, end, segmentLength, segments }] of this.split.waves[kIndex].entries()) {
      const state = n === 0 ? kIndex : kIndex + 1;
      const wave = { ...tile, state, first_sample: first, end_sample: end, segment_length: segmentLength };
      await submitter.dispatch(kernels.sample, rows * segments, segmentLength * this.sampleCost + this.stateCost, wave);
      for (let left = segments; left > 1; left = Math.ceil(left / 2)) {
        await merge(state, state + Math.ceil(left / 2), Math.floor(left / 2));
      }
      if (n > 0) await merge(kIndex, state, 1);
    }
    if (kIndex > 0) await merge(kIndex, kIndex - 1, 1);
  }
}
