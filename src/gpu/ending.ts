import momentsSource from '../../shaders/importance/moments.wgsl?raw';
import tracesSource from '../../shaders/importance/traces.wgsl?raw';
import type { Job } from '../engine/job.ts';
import { assemble, type KernelSource } from './kernels.ts';
import { outputReader } from './outputs.ts';
import type { Profile } from './profile.ts';
import type { BufferSpec } from './residence.ts';
import { MEMORY_COST } from './split.ts';
import type { DispatchValues, Submitter } from './submitter.ts';

const MOMENT_COST = 4 * MEMORY_COST;

/** How far the passes take a tile: to states, on to the terms in rows of sums, or to the diagnostics there as well. */
export type Reach = 'states' | 'terms' | 'diagnostics';

/** The last kernels of a tile, which leave its outputs in `moments` and `traces`. */
export interface Ending {
  readonly startsFrom: Reach;
  readonly kernels: readonly KernelSource[];
  readonly buffers: Readonly<Record<string, BufferSpec>>;
  readonly replicateCost: number;
  run(submitter: Submitter, tile: DispatchValues): Promise<void>;
}

/** A thread for each output, which suits any job. */
export function endingFromSums(job: Job, profile: Profile): Ending {
  const { layout, traced, tracedReplicates } = job;
  const { reader, entries } = outputReader(job);
  const moments = assemble('moments', profile, [...reader, momentsSource]);
  const traces = assemble('traces', profile, [...reader, tracesSource]);
  return {
    startsFrom: 'diagnostics',
    kernels: [moments, traces],
    buffers: { entries, traced: Uint32Array.from(traced) },
    replicateCost: MOMENT_COST * layout.outputs,
    async run(submitter, tile) {
      const { replicates } = tile;
      const batches = Math.min(tile.batches, replicates);
      await submitter.dispatch(moments, layout.outputs * batches, (MOMENT_COST * replicates) / batches, tile);
      if (tile.first_replicate < tracedReplicates)
        await submitter.dispatch(traces, traced.length * replicates, 2 * MOMENT_COST, tile);
    },
  };
}
