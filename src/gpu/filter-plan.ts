import type { Filter } from '../engine/filter.ts';
import { filterValues } from '../engine/filter.ts';
import type { Job } from '../engine/job.ts';
import { largestK } from '../engine/job.ts';
import type { Layout } from '../engine/layout.ts';
import { work } from '../ir/schedule.ts';
import { clamp, sum } from '../math/arrays.ts';
import { FilterKernel } from './filter-kernels.ts';
import { stateBytes, stateSize } from './generate-sampler.ts';
import type { KernelSource } from './kernels.ts';
import { buffersOf, streamOf } from './kernels.ts';
import type { Profile } from './profile.ts';
import type { BufferSpec } from './residence.ts';
import { RowKernels } from './row-kernels.ts';
import { MEMORY_COST, sampleCost } from './split.ts';
import type { DispatchValues, Submitter } from './submitter.ts';

/** WebGPU's default limit for a binding is a little more. */
const PARTICLE_BYTES = 120 * 2 ** 20;
const MOST_THREAD_COST = 4_000_000;

/** The most runs of a filter that a tile has room for. */
function mostRuns(filter: Filter, { Ks }: Layout): number {
  const perStep = Math.max(
    Ks.length * stateSize(filter),
    filter.sampler.regions.perRow.size + filter.sampler.regions.perLane.size,
  );
  return Math.max(
    1,
    Math.floor(
      PARTICLE_BYTES / 4 / Math.max(filterValues(filter.sequence, Ks[Ks.length - 1]), filter.sequence.steps * perStep),
    ),
  );
}

function teamFor(K: number, profile: Profile): number {
  return K >= profile.teamsFromK ? profile.workgroupSize : 1;
}

/** The kernels that run a particle filter at each K, and take its gradients to the rows of sums. */
export class FilterPlan {
  /** Of one run at every K. */
  readonly cost: number;
  /** By the size of a team: the forward kernel, and then a backward one for each channel. */
  private readonly sweeps: ReadonlyMap<number, readonly KernelSource[]>;
  private readonly rows: RowKernels;
  private readonly particleCost: number;

  constructor(
    private readonly job: Job,
    private readonly filter: Filter,
    private readonly profile: Profile,
  ) {
    const { layout } = job;
    const channels = filter.terms.channels() as number[];
    this.sweeps = new Map(
      [...new Set(layout.Ks.map((K) => teamFor(K, profile)))].map((team) => [
        team,
        [
          new FilterKernel(filter, profile, team).forward(layout),
          ...channels.map((channel) => new FilterKernel(filter, profile, team).backward(channel)),
        ],
      ]),
    );
    this.rows = new RowKernels(job, filter, profile, 'terms');
    this.particleCost = sampleCost(filter) + work(filter.retrace) + MEMORY_COST * (10 + 4 * filter.sequence.stateSize);
    this.cost = filter.sequence.steps * (sum(layout.Ks) * this.particleCost * (1 + channels.length) + this.rows.cost);
  }

  /** How many runs fit in a tile, and the most threads that one has. */
  get runs(): { most: number; team: number } {
    return { most: mostRuns(this.filter, this.job.layout), team: teamFor(largestK(this.job), this.profile) };
  }

  get kernels(): KernelSource[] {
    return [...[...this.sweeps.values()].flat(), ...this.rows.kernels];
  }

  buffers(replicates: number): Record<string, BufferSpec> {
    const { job, filter } = this;
    const rows = replicates * filter.sequence.steps;
    return {
      ...this.rows.buffers(replicates, rows),
      particles: 4 * replicates * filterValues(filter.sequence, largestK(job)),
      [buffersOf(filter).states]: stateBytes(stateSize(filter), rows * job.layout.Ks.length),
    };
  }

  async run(submitter: Submitter, common: DispatchValues, repeat: number): Promise<void> {
    const { Ks } = this.job.layout;
    const { steps } = this.filter.sequence;
    const tile = { ...common, repeat, first_example: 0, examples: steps, stream: streamOf(this.filter) };
    if (repeat === 0) await this.rows.follow(submitter, tile);
    for (const [state, K] of Ks.entries()) {
      const team = teamFor(K, this.profile);
      const stepCost = Math.ceil(K / team) * this.particleCost;
      const stepsAtOnce = clamp(Math.floor(MOST_THREAD_COST / stepCost), 1, steps);
      for (const kernel of this.sweeps.get(team) ?? []) {
        for (let first = 0; first < steps; first += stepsAtOnce) {
          const count = Math.min(stepsAtOnce, steps - first);
          await submitter.dispatch(kernel, common.replicates * team, count * stepCost, {
            ...tile,
            state,
            end_sample: K,
            first_sample: first,
            segment_length: count,
          });
        }
      }
    }
    await this.rows.pullBack(submitter, tile);
  }
}
