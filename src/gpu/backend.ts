import { type Backend, batchesFor, type Progress, type Tally } from '../engine/backend.ts';
import type { Job } from '../engine/job.ts';
import { clamp } from '../math/arrays.ts';
import { BatchMoments } from '../math/moments.ts';
import { describeAdapter, isSoftware, PROFILES, type Profile } from './profile.ts';
import { Submitter } from './submitter.ts';
import { TilePlan } from './tile-plan.ts';
import { Workspace } from './workspace.ts';

/** Replicates that each batch reduces in f32 before the host takes its moments over in f64. */
const REPLICATES_PER_BLOCK = 1_024;

export interface WebGpuOptions {
  /** How long one submit should take. It cannot change a result. The default is 100. */
  readonly submitMilliseconds?: number;
  /** By default, chosen from the adapter. */
  readonly profile?: Profile;
}

export class WebGpuBackend implements Backend {
  readonly name = 'webgpu';
  readonly adapter: string;
  readonly software: boolean;
  private readonly profile: Profile;
  private readonly submitMilliseconds: number;

  constructor(
    private readonly device: GPUDevice,
    options: WebGpuOptions = {},
  ) {
    this.adapter = describeAdapter(device.adapterInfo);
    this.software = isSoftware(device.adapterInfo);
    this.profile = options.profile ?? PROFILES[this.software ? 'software' : 'hardware'];
    this.submitMilliseconds = options.submitMilliseconds ?? 100;
  }

  async *measure(job: Job, signal?: AbortSignal): AsyncIterable<Progress> {
    const plan = new TilePlan(job, this.profile);
    const { fewestReplicates, mostReplicates } = plan.split;
    const batches = batchesFor(job);
    const workspace = new Workspace(this.device);
    try {
      await workspace.allocate(plan.buffers);
      const { profile, submitMilliseconds } = this;
      const submitter = await Submitter.create(workspace, plan.kernels, { profile, submitMilliseconds, signal });
      const finishedBlocks = new BatchMoments(job.layout.outputs, batches);
      const blockSize = REPLICATES_PER_BLOCK * batches;
      for (let done = 0; done < job.replicates; ) {
        if (done > 0 && done % blockSize === 0) {
          await addMoments(workspace, finishedBlocks);
          await submitter.clear('moments');
        }
        const affordable = clamp(
          Math.floor((0.9 * submitter.budget) / plan.replicateCost),
          fewestReplicates,
          mostReplicates,
        );
        // Whole batches keep every lane of a kernel busy.
        const even = affordable > batches ? affordable - (affordable % batches) : affordable;
        const count = Math.min(even, job.replicates - done, blockSize - (done % blockSize));
        await plan.run(submitter, done, count);
        await submitter.flush();
        done += count;
        const replicates = done;
        yield { replicates, tally: () => readTally(workspace, finishedBlocks, replicates) };
      }
    } finally {
      workspace.destroy();
    }
  }
}

async function addMoments(workspace: Workspace, moments: BatchMoments): Promise<BatchMoments> {
  const block = new Float32Array(await workspace.read('moments'));
  for (let cell = 0; cell < moments.count.length; cell++) {
    moments.add(cell, block[3 * cell], block[3 * cell + 1], block[3 * cell + 2]);
  }
  return moments;
}

async function readTally(workspace: Workspace, finishedBlocks: BatchMoments, replicates: number): Promise<Tally> {
  const floats = async (name: string): Promise<Float64Array> =>
    Float64Array.from(new Float32Array(await workspace.read(name)));
  const [moments, fault, logWeights, traces] = await Promise.all([
    addMoments(workspace, finishedBlocks.copy()),
    workspace.read('worst_fault'),
    floats('kept_log_weights'),
    floats('traces'),
  ]);
  return { replicates, moments, fault: new Uint32Array(fault)[0], logWeights, traces };
}
