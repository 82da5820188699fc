import type { Backend, PointRunner, Progress } from '../engine/backend.ts';
import { Breather } from '../engine/breather.ts';
import type { DenseJob, DenseRunner } from '../engine/dense/runner.ts';
import type { PointJob } from '../engine/density.ts';
import type { Job } from '../engine/job.ts';
import type { LaneStates, TrainingJob } from '../engine/training.ts';
import { compileToJavaScript } from '../ir/javascript.ts';
import { CpuDenseRunner } from './dense.ts';
import { ReplicateRunner } from './replicates.ts';
import { Trainer } from './trainer.ts';

/** Runs the same routines as the GPU, in f64 on the calling thread. */
export class CpuBackend implements Backend {
  readonly name = 'cpu';
  readonly adapter = 'CPU (f64)';
  readonly software = false;

  async *measure(job: Job, signal?: AbortSignal): AsyncIterable<Progress> {
    const runner = new ReplicateRunner(job);
    const progress = (): Progress => ({ replicates: runner.replicates, tally: async () => runner.tally() });
    const breather = new Breather(signal);
    for (const _ of runner.run()) {
      if (!breather.isDue || runner.replicates === job.replicates) continue;
      yield progress();
      await breather.breathe();
    }
    yield progress();
  }

  async *train(job: TrainingJob, signal?: AbortSignal): AsyncGenerator<LaneStates, void> {
    const trainer = new Trainer(job);
    const breather = new Breather(signal);
    for (const checkpoint of job.checkpoints) {
      for (const _ of trainer.runTo(checkpoint)) if (breather.isDue) await breather.breathe();
      yield trainer.states();
    }
  }

  async openDense(job: DenseJob, signal?: AbortSignal): Promise<DenseRunner> {
    return new CpuDenseRunner(job, new Breather(signal));
  }

  async openPoints(job: PointJob, signal?: AbortSignal): Promise<PointRunner> {
    const { size, resultSize, regions } = job;
    const routine = compileToJavaScript(job.routine, [regions.shared.input, job.deviation, job.results]);
    const breather = new Breather(signal);
    return {
      async evaluate({ values }, deviations) {
        const count = deviations.length / size;
        const results = new Float64Array(count * resultSize);
        for (let point = 0; point < count; point++) {
          routine(values, deviations.subarray(point * size), results.subarray(point * resultSize));
          if (point % 16 === 0 && breather.isDue) await breather.breathe();
        }
        return results;
      },
      close: () => {},
    };
  }
}
