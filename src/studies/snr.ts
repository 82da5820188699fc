import type { Backend, Job } from '../engine/backend.ts';
import { Layout } from '../engine/layout.ts';
import { prepare } from '../engine/prepare.ts';
import { buildSampler } from '../engine/sampler.ts';
import { InputError } from '../errors.ts';
import { type EstimatorChoice, resolveEstimator, resolveEstimators } from '../estimators/estimator.ts';
import { range } from '../math/arrays.ts';
import { Random, Stream } from '../math/random.ts';
import { compileModel } from '../model/compile.ts';
import type { ModelSource } from '../model/model.ts';
import { type Contender, SnrTabulator } from './snr-tables.ts';
import type { SnrTables } from './tables.ts';

export interface SnrSettings {
  readonly estimators: readonly EstimatorChoice[];
  /** In ascending order. */
  readonly K: readonly number[];
  readonly replicates: number;
  readonly seed: number;
  readonly batchSize?: number;
  readonly slopeFromK?: number;
}

/** A study that has got further. Making its tables takes time, and they can be asked for only until it resumes. */
export interface SnrProgress {
  readonly replicates: number;
  tables(): Promise<SnrTables>;
}

/** Slopes of ±1/2 are asymptotic, so small K is left out of a fit unless too little would remain. */
const SLOPE_FROM_K = 16;

/** The same examples for every seed, so that a seed changes the noise and not the problem. */
function chooseBatch(examples: number, size = examples): number[] {
  if (size > examples) throw new InputError(`batchSize: ${size} is more than the number of examples, ${examples}.`);
  const order = range(examples);
  if (size === examples) return order;
  const random = new Random(0, Stream.batch).seek(0);
  for (let place = 0; place < size; place++) {
    const pick = place + Math.floor(random.nextUniform() * (examples - place));
    [order[place], order[pick]] = [order[pick], order[place]];
  }
  return order.slice(0, size);
}

/** The signal-to-noise study. Making one compiles the program and finds every fault in the input. */
export class SnrStudy {
  /** The examples that are measured, by their place among all of them. */
  readonly batch: readonly number[];
  private readonly job: Job;
  private readonly contenders: readonly Contender[];
  private readonly slopeFromK: number;

  constructor(source: ModelSource, { estimators, K, replicates, seed, batchSize, slopeFromK }: SnrSettings) {
    this.contenders = resolveEstimators(estimators).map((estimator) => ({
      estimator,
      sameMean: (estimator.record.sameMeanAs ?? []).map((id) => resolveEstimator(id)),
    }));
    this.slopeFromK = slopeFromK ?? (K.filter((k) => k >= SLOPE_FROM_K).length > 1 ? SLOPE_FROM_K : 1);
    const model = compileModel(source);
    const layout = new Layout(
      model,
      this.contenders.flatMap(({ estimator, sameMean }) => [estimator, ...sameMean]),
      K,
    );
    const sampler = buildSampler(model);
    this.batch = chooseBatch(model.exampleCount, batchSize);
    this.job = { sampler, prepared: prepare(sampler, this.batch), layout, replicates, noise: { seed } };
  }

  async *run(backend: Backend, signal?: AbortSignal): AsyncIterable<SnrProgress> {
    for await (const { replicates, tally } of backend.measure(this.job, signal)) {
      yield {
        replicates,
        tables: async () => new SnrTabulator(this.job, await tally()).tabulate(this.contenders, this.slopeFromK),
      };
    }
  }
}
