import type { Job, Pass } from '../engine/job.ts';
import { work } from '../ir/schedule.ts';
import { sum } from '../math/arrays.ts';
import { stateSize } from './generate-sampler.ts';
import { buffersOf, type KernelSource, mergeKernel, pullBackKernel, sampleKernel } from './kernels.ts';
import type { Profile } from './profile.ts';
import type { ReplayPlan } from './replay-plan.ts';
import { MEMORY_COST, sampleCost, type Wave } from './split.ts';
import type { DispatchValues, Submitter } from './submitter.ts';
import { type Follower, followKernels } from './training-kernels.ts';
import type { BufferSpec } from './workspace.ts';

/** The kernels that take one pass over a tile, from noise to its terms in the rows of sums. */
export class PassPlan {
  /** Of one row. */
  readonly cost: number;
  private readonly sample: KernelSource;
  private readonly merge: KernelSource;
  private readonly pullBacks: readonly { kernel: KernelSource; terms: number; cost: number }[];
  private readonly followers: readonly Follower[];
  private readonly sampleCost: number;
  private readonly stateCost: number;

  /** `replay` is given to the pass that needs coefficients worked out before each K. */
  constructor(
    job: Job,
    private readonly pass: Pass,
    private readonly waves: readonly (readonly Wave[])[],
    profile: Profile,
    hasDiagnostics: boolean,
    private readonly replay?: ReplayPlan,
  ) {
    this.followers = replay ? [] : followKernels(pass, profile);
    this.sample = sampleKernel(job, pass, profile);
    this.merge = mergeKernel(pass, profile);
    this.pullBacks = [
      ...(hasDiagnostics ? [{ kernel: pullBackKernel(job, pass, profile), terms: 1, cost: 20 * MEMORY_COST }] : []),
      ...pass.terms.roles.map((role) => ({
        kernel: pullBackKernel(job, pass, profile, role),
        terms: pass.terms.of(role).length,
        cost: MEMORY_COST * (10 + work(pass.sampler.pullBacks[role]) / 2),
      })),
    ];
    this.sampleCost = sampleCost(pass);
    this.stateCost = MEMORY_COST * stateSize(pass);
    const samples = sum(waves.flat().map(({ first, end }) => end - first));
    const perK = 4 * this.stateCost + sum(this.pullBacks.map(({ terms, cost }) => terms * cost));
    this.cost =
      samples * (this.sampleCost + (replay?.cost ?? 0)) +
      waves.length * perK +
      sum(this.followers.map(({ cost }) => cost));
  }

  get kernels(): KernelSource[] {
    const merges = this.waves.length > 1 || this.waves[0].length > 1 || this.waves[0][0].segments > 1;
    const others = [...this.followers, ...this.pullBacks].map(({ kernel }) => kernel);
    return [this.sample, ...(merges ? [this.merge] : []), ...others, ...(this.replay?.kernels ?? [])];
  }

  buffers(replicates: number, rows: number): Record<string, BufferSpec> {
    const { prepared, noise, sampler } = this.pass;
    const names = buffersOf(this.pass);
    // A replay reads what the streaming pass uploaded.
    if (this.replay) return {};
    return {
      [names.prepared]: new Float32Array(prepared.values),
      [names.given]: new Float32Array('rows' in noise ? noise.rows : []),
      [names.lane_values]: 4 * (replicates * sampler.regions.perLane.size + rows * sampler.regions.perRow.size),
    };
  }

  async run(submitter: Submitter, values: DispatchValues): Promise<void> {
    const { noise } = this.pass;
    const tile = { ...values, stream: 'stream' in noise ? noise.stream : 0 };
    for (const { kernel, cost, isPerRow } of this.followers) {
      if (isPerRow) await submitter.dispatch(kernel, values.replicates * values.examples, cost, tile);
      else if (values.first_example === 0) await submitter.dispatch(kernel, values.replicates, cost, tile);
    }
    for (const kIndex of this.waves.keys()) await this.fillState(submitter, kIndex, tile);
    for (const { kernel, terms, cost } of this.pullBacks) {
      await submitter.dispatch(kernel, values.replicates * this.waves.length * terms, values.examples * cost, tile);
    }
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
      const wave = { ...tile, state, first_sample: first, end_sample: end, segment_length: segmentLength };
      await submitter.dispatch(this.sample, rows * segments, segmentLength * this.sampleCost + this.stateCost, wave);
      for (let left = segments; left > 1; left = Math.ceil(left / 2)) {
        await merge(state, state + Math.ceil(left / 2), Math.floor(left / 2));
      }
      if (n > 0) await merge(kIndex, state, 1);
    }
    if (waves[0].first > 0) await merge(kIndex, kIndex - 1, 1);
  }
}
