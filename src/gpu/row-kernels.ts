import type { Job, Pass } from '../engine/job.ts';
import { work } from '../ir/schedule.ts';
import { sum } from '../math/arrays.ts';
import type { Reach } from './ending.ts';
import type { KernelSource } from './kernels.ts';
import { buffersOf, pullBackKernel } from './kernels.ts';
import type { Profile } from './profile.ts';
import type { BufferSpec } from './residence.ts';
import { MEMORY_COST } from './split.ts';
import type { DispatchValues, Submitter } from './submitter.ts';
import type { Follower } from './training-kernels.ts';
import { followKernels } from './training-kernels.ts';

/** What comes before and after the samples of any pass: following each lane's θ and φ, and pulling sums back to them. */
export class RowKernels {
  /** Of one row. */
  readonly cost: number;
  private readonly followers: readonly Follower[];
  private readonly pullBacks: readonly { kernel: KernelSource; terms: number; cost: number }[];

  constructor(
    private readonly job: Job,
    private readonly pass: Pass,
    profile: Profile,
    reach: Reach,
  ) {
    this.followers = pass.kind === 'replay' ? [] : followKernels(pass, profile);
    this.pullBacks = [
      ...(reach === 'diagnostics'
        ? [{ kernel: pullBackKernel(job, pass, profile), terms: 1, cost: 20 * MEMORY_COST }]
        : []),
      ...(reach === 'states' ? [] : pass.terms.roles).map((role) => ({
        kernel: pullBackKernel(job, pass, profile, role),
        terms: pass.terms.of(role).length,
        cost: MEMORY_COST * (10 + work(pass.sampler.pullBacks[role]) / 2),
      })),
    ];
    this.cost =
      job.layout.Ks.length * sum(this.pullBacks.map(({ terms, cost }) => terms * cost)) +
      sum(this.followers.map(({ cost }) => cost));
  }

  get kernels(): KernelSource[] {
    return [...this.followers, ...this.pullBacks].map(({ kernel }) => kernel);
  }

  buffers(replicates: number, rows: number): Record<string, BufferSpec> {
    const { prepared, noise, sampler, kind } = this.pass;
    const names = buffersOf(this.pass);
    // A replay reads what the streaming pass uploaded.
    if (kind === 'replay') return {};
    return {
      [names.prepared]: new Float32Array(prepared.values),
      [names.given]: new Float32Array('rows' in noise ? noise.rows : []),
      [names.lane_values]: 4 * (replicates * sampler.regions.perLane.size + rows * sampler.regions.perRow.size),
    };
  }

  async follow(submitter: Submitter, tile: DispatchValues): Promise<void> {
    for (const { kernel, cost, isPerRow } of this.followers) {
      if (isPerRow) await submitter.dispatch(kernel, tile.replicates * tile.examples, cost, tile);
      else if (tile.first_example === 0) await submitter.dispatch(kernel, tile.replicates, cost, tile);
    }
  }

  async pullBack(submitter: Submitter, tile: DispatchValues): Promise<void> {
    for (const { kernel, terms, cost } of this.pullBacks)
      await submitter.dispatch(kernel, tile.replicates * this.job.layout.Ks.length * terms, tile.examples * cost, tile);
  }
}
