import type { Backend, PointRunner, Progress } from '../engine/backend.ts';
import { Breather } from '../engine/breather.ts';
import type { DenseJob, DenseRunner } from '../engine/dense/runner.ts';
import type { PointJob } from '../engine/density.ts';
import type { Job } from '../engine/job.ts';
import type { LaneStates, TrainingJob } from '../engine/training.ts';
import { compileToJavaScript } from '../ir/javascript.ts';
import { Crew, type Threads } from './crew.ts';
import { CpuDenseRunner } from './dense.ts';
import { ReplicateRunner } from './replicates.ts';
import { Trainer } from './trainer.ts';

/** Starting threads and compiling the job in each is not worth it for less. */
const LONG_JOB_MILLISECONDS = 1_500;

/** Runs the same routines as the GPU, in f64. */
export class CpuBackend implements Backend {
  readonly name = 'cpu';
  readonly adapter = 'CPU (f64)';
  readonly software = false;

  constructor(private readonly threads?: Threads) {}

  /** It starts alone. If the job turns out to be long, other threads take it over once they are ready. */
  async *measure(job: Job, signal?: AbortSignal): AsyncIterable<Progress> {
    const { threads } = this;
    const runner = new ReplicateRunner(job);
    const progress = (): Progress => ({ replicates: runner.replicates, tally: async () => runner.tally() });
    const breather = new Breather(signal);
    const [first, started] = [runner.replicates, performance.now()];
    const millisecondsEach = (): number => (performance.now() - started) / (runner.replicates - first + 1);
    const canShare = threads && Crew.sizeFor(threads, job) > 1;
    let crew: Crew | undefined;
    try {
      while (runner.replicates < job.replicates && !crew?.isReady) {
        for (const _ of runner.step()) {
          if (!breather.isDue || runner.replicates === job.replicates) continue;
          // The replicate in hand stays with this thread.
          if (canShare && millisecondsEach() * (job.replicates - runner.replicates - 1) > LONG_JOB_MILLISECONDS)
            crew ??= new Crew(threads, job, signal);
          yield progress();
          await breather.breathe();
        }
      }
      for await (const stretch of crew?.stretches(runner.replicates, millisecondsEach()) ?? []) {
        runner.take(stretch);
        if (runner.replicates < job.replicates) yield progress();
      }
    } finally {
      crew?.dismiss();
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
