import { batchesAcross, type Progress, type Tally } from '../engine/backend.ts';
import type { Job } from '../engine/job.ts';
import { clamp } from '../math/arrays.ts';
import { BatchMoments } from '../math/moments.ts';
import { endingFromSums } from './ending.ts';
import { fusedEnding } from './fused-ending.ts';
import { type Pace, Submitter } from './submitter.ts';
import { TilePlan } from './tile-plan.ts';
import type { Workspace } from './workspace.ts';

/** Replicates that each batch reduces in f32 before the host takes its moments over in f64. */
const REPLICATES_PER_BLOCK = 1_024;
/** Larger tiles spend less on starting threads, and smaller ones report progress sooner. */
const SUBMITS_PER_TILE = 2.7;
/** Of `Moments` in shaders/lib/welford.wgsl. */
export const MOMENT_BYTES = 12;

/** Takes a job's replicates to their moments, a tile at a time. */
export async function* measure(job: Job, workspace: Workspace, pace: Pace): AsyncGenerator<Progress, void> {
  const { layout, traced, tracedReplicates, firstReplicate = 0 } = job;
  const ending = fusedEnding(job, pace.profile) ?? endingFromSums(job, pace.profile);
  const plan = await TilePlan.of(job, pace.profile, ending.startsFrom);
  const { fewestReplicates, mostReplicates } = plan.split;
  const batches = batchesAcross(job.layout.outputs);
  await workspace.allocate({
    ...plan.buffers,
    ...ending.buffers,
    moments: MOMENT_BYTES * layout.outputs * batches,
    traces: 4 * traced.length * tracedReplicates,
  });
  const submitter = await Submitter.create(workspace, [...plan.kernels, ...ending.kernels], pace);
  const finishedBlocks = new BatchMoments(layout.outputs, batches);
  const blockSize = REPLICATES_PER_BLOCK * batches;
  const replicateCost = plan.replicateCost + ending.replicateCost;

  for (let done = firstReplicate; done < job.replicates; ) {
    if (done > firstReplicate && done % blockSize === 0) {
      await addMoments(workspace, finishedBlocks);
      await submitter.clear('moments');
    }
    const affordable = clamp(
      Math.floor((SUBMITS_PER_TILE * submitter.budget) / replicateCost),
      fewestReplicates,
      mostReplicates,
    );
    // Whole batches keep every lane of a kernel busy.
    const even = affordable > batches ? affordable - (affordable % batches) : affordable;
    const count = Math.min(even, job.replicates - done, blockSize - (done % blockSize));
    const tile = await plan.run(submitter, done, count, job.lanes?.step);
    await ending.run(submitter, { ...tile, batches, kept_replicates: tracedReplicates });
    await submitter.flush();
    await submitter.mark(['moments', 'worst_fault', 'kept_log_weights', 'traces']);
    done += count;
    const replicates = done;
    yield { replicates, tally: () => readTally(workspace, finishedBlocks, replicates) };
  }
}

export async function addMoments(workspace: Workspace, moments: BatchMoments): Promise<BatchMoments> {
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
