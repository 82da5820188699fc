import { DIAGNOSTICS } from '../engine/layout.ts';
import { type LaneStates, stepFactors, type TrainingJob } from '../engine/training.ts';
import { clamp } from '../math/arrays.ts';
import { outputReader } from './outputs.ts';
import { MEMORY_COST } from './split.ts';
import { bitsOf, type Pace, Submitter } from './submitter.ts';
import { TilePlan } from './tile-plan.ts';
import { adamKernel } from './training-kernels.ts';
import type { Workspace } from './workspace.ts';

export const COORDINATE_COST = 14 * MEMORY_COST;

/** Records step after step. Nothing is read back, and the host waits only when a submit is full. */
export async function* train(job: TrainingJob, workspace: Workspace, pace: Pace): AsyncGenerator<LaneStates, void> {
  const { replicates: lanes, stepScales } = job;
  const coordinates = stepScales.length;
  const plan = await TilePlan.of(job, pace.profile, 'terms');
  const { reader, entries } = outputReader(job);
  const adam = adamKernel(coordinates, DIAGNOSTICS.length, reader, pace.profile);
  await workspace.allocate({
    ...plan.buffers,
    entries,
    running_means: 8 * lanes * coordinates,
    learning_rates: Float32Array.from(job.learningRates),
    step_scales: Float32Array.from(stepScales),
    diverged_at: 4 * lanes,
  });
  const submitter = await Submitter.create(workspace, [...plan.kernels, adam], pace, plan.mostThreads);
  const { mostReplicates } = plan.split;
  const run = clamp(Math.floor((mostReplicates * coordinates) / pace.profile.threadsToFill), 1, coordinates);

  let step = 0;
  for (const checkpoint of job.checkpoints) {
    for (; step < checkpoint; step++) {
      const [mean_factor, square_factor] = stepFactors(step, job).map(bitsOf);
      for (let first = 0; first < lanes; first += mostReplicates) {
        const count = Math.min(mostReplicates, lanes - first);
        const tile = await plan.run(submitter, first, count, step);
        const values = { ...tile, segment_length: run, mean_factor, square_factor };
        await submitter.dispatch(adam, count * Math.ceil(coordinates / run), run * COORDINATE_COST, values);
      }
      await submitter.mark(['shifts', 'running_means', 'diverged_at', 'worst_fault']);
    }
    await submitter.flush();
    const [shifts, divergedAt, fault] = await Promise.all(
      ['shifts', 'diverged_at', 'worst_fault'].map((name) => workspace.read(name)),
    );
    yield {
      shifts: job.learningRates.map((_, lane) =>
        Float64Array.from(new Float32Array(shifts, 4 * lane * coordinates, coordinates)),
      ),
      divergedAt: [...new Uint32Array(divergedAt)],
      fault: new Uint32Array(fault)[0],
    };
  }
}
