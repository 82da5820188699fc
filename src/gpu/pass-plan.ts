import type { Job, Pass } from '../engine/job.ts';
import { sum } from '../math/arrays.ts';
import type { Reach } from './ending.ts';
import { stateSize } from './generate-sampler.ts';
import { type KernelSource, mergeKernel, sampleKernel, streamOf } from './kernels.ts';
import type { Profile } from './profile.ts';
import type { ReplayPlan } from './replay-plan.ts';
import { RowKernels } from './row-kernels.ts';
import { MEMORY_COST, sampleCost, type Wave } from './split.ts';
import type { DispatchValues, Submitter } from './submitter.ts';

/** The kernels that take one pass over a tile, from noise to its terms in the rows of sums. */
export class PassPlan {
  /** Of one row. */
  readonly cost: number;
  private readonly sample: KernelSource;
  private readonly merge: KernelSource;
  readonly rows: RowKernels;
  private readonly sampleCost: number;
  private readonly stateCost: number;

  /** `replay` is given to the pass that needs coefficients worked out before each K. */
  constructor(
    job: Job,
    private readonly pass: Pass,
    private readonly waves: readonly (readonly Wave[])[],
    profile: Profile,
    reach: Reach,
    private readonly replay?: ReplayPlan,
  ) {
    this.rows = new RowKernels(job, pass, profile, reach);
    this.sample = sampleKernel(job, pass, profile);
    this.merge = mergeKernel(pass, profile);

    this.sampleCost = sampleCost(pass);
    this.stateCost = MEMORY_COST * stateSize(pass);
    const samples = sum(waves.flat().map(({ first, end }) => end - first));
    this.cost = samples * (this.sampleCost + (replay?.cost ?? 0)) + waves.length * 4 * this.stateCost + this.rows.cost;
  }

  get kernels(): KernelSource[] {
    return [this.sample, this.merge, ...this.rows.kernels, ...(this.replay?.kernels ?? [])];
  }

  async run(submitter: Submitter, values: DispatchValues): Promise<void> {
    const tile = { ...values, stream: streamOf(this.pass) };
    await this.rows.follow(submitter, tile);
    for (const kIndex of this.waves.keys()) await this.fillState(submitter, kIndex, tile);
    await this.rows.pullBack(submitter, tile);
  }

  /** Leaves the sums over a row's first K samples in the state with K's own index. Later states are working space. */
  private async fillState(submitter: Submitter, kIndex: number, tile: DispatchValues): Promise<void> {
    const waves = this.waves[kIndex];
    const rows = tile.replicates * tile.examples;
    const merge = (state: number, other: number, count: number): Promise<void> =>
      submitter.dispatch(this.merge, rows * count, 3 * this.stateCost, { ...tile, state, other_state: other });

    await this.replay?.run(submitter, waves[waves.length - 1].end, tile);
    for (const [n, { first, end, segmentLength, segments }] of waves.entries()) {
      const state = n === 0 ? kIndex : kIndex + 1;
      const wave = {
        ...tile,
        state,
        first_sample: first,
        end_sample: end,
        segment_length: segmentLength,
      };
      await submitter.dispatch(this.sample, rows * segments, segmentLength * this.sampleCost + this.stateCost, wave);
      for (let left = segments; left > 1; left = Math.ceil(left / 2)) {
        await merge(state, state + Math.ceil(left / 2), Math.floor(left / 2));
      }
      if (n > 0) await merge(kIndex, state, 1);
    }
    if (waves[0].first > 0) await merge(kIndex, kIndex - 1, 1);
  }
}
