import type { Backend, Job, Progress } from '../engine/backend.ts';
import { regionOf } from '../engine/prepare.ts';
import { ReplicateRunner } from './replicates.ts';

const STEP_MILLISECONDS = 50;

/** Runs the same routines as the GPU, in f64 on the calling thread. */
export class CpuBackend implements Backend {
  readonly name = 'cpu';
  readonly adapter = 'CPU (f64)';
  readonly software = false;

  async *measure(job: Job, signal?: AbortSignal): AsyncIterable<Progress> {
    const runner = new ReplicateRunner(job);
    const progress = (): Progress => {
      const { finished: replicates, moments, fault } = runner;
      return { replicates, tally: async () => ({ replicates, moments, fault }) };
    };
    let pauseAt = performance.now() + STEP_MILLISECONDS;
    for (const _ of runner.run()) {
      if (performance.now() < pauseAt || runner.finished === job.replicates) continue;
      yield progress();
      // Lets the event loop deliver a stop.
      await new Promise((resolve) => setTimeout(resolve));
      signal?.throwIfAborted();
      pauseAt = performance.now() + STEP_MILLISECONDS;
    }
    yield progress();
  }

  async logWeights(job: Job): Promise<Float64Array> {
    const runner = new ReplicateRunner(job);
    const region = regionOf(job.sampler, job.prepared.values, 0);
    return Float64Array.from({ length: Math.max(...job.layout.Ks) }, (_, k) => {
      runner.weigh(k, 0, region);
      return runner.sample[0];
    });
  }
}
