import { type Backend, batchesFor, type Job, type Progress, type Tally } from '../engine/backend.ts';
import type { Combinations } from '../engine/layout.ts';
import { clamp } from '../math/arrays.ts';
import { BatchMoments } from '../math/moments.ts';
import { stateSize } from './generate.ts';
import {
  type KernelSource,
  logWeightsKernel,
  mergeKernel,
  momentsKernel,
  pullBackKernel,
  sampleCost,
  sampleKernel,
} from './kernels.ts';
import { describeAdapter, isSoftware, PROFILES, type Profile } from './profile.ts';
import { splitJob } from './split.ts';
import { Submitter } from './submitter.ts';
import { TileRunner } from './tiles.ts';
import { type BufferSpec, Workspace } from './workspace.ts';

/** Replicates that each batch reduces in f32 before the host takes its moments over in f64. */
const REPLICATES_PER_BLOCK = 1_024;

export interface WebGpuOptions {
  /** How long one submit should take. It cannot change a result. The default is 100. */
  readonly submitMilliseconds?: number;
  /** By default, chosen from the adapter. */
  readonly profile?: Profile;
}

function packEntries({ sources, factors }: Combinations): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(2 * sources.length);
  const floats = new Float32Array(words.buffer);
  for (let entry = 0; entry < sources.length; entry++) {
    words[2 * entry] = sources[entry];
    floats[2 * entry + 1] = factors[entry];
  }
  return words;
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
    const { profile } = this;
    const { layout, sampler, prepared } = job;
    const split = splitJob(job, profile);
    const batches = batchesFor(job);
    const combinations = layout.combinations(prepared.examples);
    const sources = [
      sampleKernel(job, profile),
      mergeKernel(job, profile),
      pullBackKernel(job, profile),
      momentsKernel(profile),
    ];
    const workspace = new Workspace(this.device);
    try {
      const submitter = await this.setUp(workspace, job, sources, signal, {
        states: 4 * stateSize(sampler, layout) * split.statesPerRow * split.examplesPerTile * split.mostReplicates,
        sums: 4 * layout.sumsPerK * layout.Ks.length * split.mostReplicates,
        values_of_k: Uint32Array.from(layout.Ks),
        worst_fault: 4,
        first_entry: Uint32Array.from(combinations.firstEntry),
        entries: packEntries(combinations),
        moments: 12 * layout.outputs * batches,
      });
      const [sample, merge, pullBack, moments] = await Promise.all(sources.map((source) => submitter.kernel(source)));
      const tiles = new TileRunner(job, split, { sample, merge, pullBack, moments }, submitter);
      const finishedBlocks = new BatchMoments(layout.outputs, batches);
      const blockSize = REPLICATES_PER_BLOCK * batches;
      for (let done = 0; done < job.replicates; ) {
        if (done > 0 && done % blockSize === 0) {
          await addMoments(workspace, finishedBlocks);
          await submitter.clear('moments');
        }
        const wanted = Math.ceil((0.9 * submitter.budget) / tiles.replicateCost / batches) * batches;
        const affordable = tiles.replicateCost * batches > 4 * submitter.budget ? 1 : wanted;
        const count = Math.min(
          clamp(affordable, split.fewestReplicates, split.mostReplicates),
          job.replicates - done,
          blockSize - (done % blockSize),
        );
        await tiles.run(done, count);
        await submitter.flush();
        done += count;
        const replicates = done;
        yield { replicates, tally: () => readTally(workspace, finishedBlocks, replicates) };
      }
    } finally {
      workspace.destroy();
    }
  }

  async logWeights(job: Job): Promise<Float64Array> {
    const { lanes } = this.profile;
    const K = Math.max(...job.layout.Ks);
    const threads = Math.ceil(K / lanes);
    const source = logWeightsKernel(job, this.profile);
    const workspace = new Workspace(this.device);
    try {
      const submitter = await this.setUp(workspace, job, [source], undefined, { sums: 4 * lanes * threads });
      const values = { end_sample: K, seed: 'seed' in job.noise ? job.noise.seed : 0 };
      await submitter.dispatch(await submitter.kernel(source), threads, lanes * sampleCost(job), values);
      await submitter.flush();
      return Float64Array.from(new Float32Array(await workspace.read('sums'), 0, K));
    } finally {
      workspace.destroy();
    }
  }

  private async setUp(
    workspace: Workspace,
    { prepared, noise }: Job,
    sources: readonly KernelSource[],
    signal: AbortSignal | undefined,
    buffers: Readonly<Record<string, BufferSpec>>,
  ): Promise<Submitter> {
    const { profile, submitMilliseconds } = this;
    const scratchPerThread = Math.max(...sources.map((source) => source.scratchBytesPerThread));
    const scratchThreads = clamp(Math.floor(profile.bufferBytes / scratchPerThread), 1, 4 * profile.threadsToFill);
    const draws = 'draws' in noise ? noise.draws : [];
    const given = new Float32Array(draws.length + 1);
    given.set(draws);
    await workspace.allocate({
      ...buffers,
      prepared: new Float32Array(prepared.values),
      scratch: Math.ceil((scratchPerThread * scratchThreads) / 16) * 16,
      given,
    });
    return Submitter.create(workspace, { profile, submitMilliseconds, signal });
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
  const [moments, fault] = await Promise.all([
    addMoments(workspace, finishedBlocks.copy()),
    workspace.read('worst_fault'),
  ]);
  return { replicates, moments, fault: new Uint32Array(fault)[0] };
}
