import type { Backend, Progress } from '../engine/backend.ts';
import type { Job } from '../engine/job.ts';
import { ReplicateRunner } from './replicates.ts';

const STEP_MILLISECONDS = 50;

/** Runs the same routines as the GPU, in f64 on the calling thread. */
export class CpuBackend implements Backend {
  readonly name = 'cpu';
  readonly adapter = 'CPU (f64)';
  readonly software = false;

  async *measure(job: Job, signal?: AbortSignal): AsyncIterable<Progress> {
    const runner = new ReplicateRunner(job);
    const progress = (): Progress => ({ replicates: runner.replicates, tally: async () => runner });
    let pauseAt = performance.now() + STEP_MILLISECONDS;
    for (const _ of runner.run()) {
      if (performance.now() < pauseAt || runner.replicates === job.replicates) continue;
      yield progress();
      // Lets the event loop deliver a stop.
      await new Promise((resolve) => setTimeout(resolve));
      signal?.throwIfAborted();
      pauseAt = performance.now() + STEP_MILLISECONDS;
    }
    yield progress();
  }
}
