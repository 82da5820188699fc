import type { Backend, Job, Tally } from '../engine/backend.ts';
import { Layout } from '../engine/layout.ts';
import { prepare } from '../engine/prepare.ts';
import { buildSampler } from '../engine/sampler.ts';
import { InputError } from '../errors.ts';
import { type EstimatorChoice, resolveEstimators } from '../estimators/estimator.ts';
import { type Nested, reshape } from '../math/arrays.ts';
import { compileModel } from '../model/compile.ts';
import { readNumbers } from '../model/data.ts';
import type { ModelSource } from '../model/model.ts';
import { Pooled } from './pool.ts';

/** One estimate from each estimator, on given noise. */
export interface Evaluation {
  readonly logW: number[];
  readonly bound: number;
  readonly ess: number;
  /** By estimator, then by parameter, each in its declared shape. */
  readonly gradients: Record<string, Record<string, Nested>>;
}

export interface EvaluationSettings {
  readonly estimators: readonly EstimatorChoice[];
  /** K rows of standard normal draws. */
  readonly noise: readonly unknown[];
}

/** Runs the kernels of the `snr` study on a single replicate. */
export async function evaluateNoise(
  source: ModelSource,
  settings: EvaluationSettings,
  backend: Backend,
): Promise<Evaluation> {
  const estimators = resolveEstimators(settings.estimators);
  const model = compileModel(source);
  const K = settings.noise.length;
  const draws = readNumbers(settings.noise, { element: 'real', shape: [K, model.noise.size] }, 'noise');
  const layout = new Layout(model, estimators, [K]);
  const sampler = buildSampler(model);
  const job: Job = { sampler, prepared: prepare(sampler, [0]), layout, replicates: 1, noise: { draws } };

  let tally: Tally | undefined;
  for await (const progress of backend.measure(job)) tally = await progress.tally();
  const { moments, fault } = tally as Tally;
  if (fault > 0) throw new InputError(`${sampler.faults[fault - 1]} The given noise leads there.`);
  const read = (first: number, size: number): number[] => {
    const { mean, count } = new Pooled(moments, 1, first, size);
    if (count === 0) throw new InputError('The given noise leads to a gradient that is not finite.');
    return mean;
  };

  const { offset } = job.prepared;
  const gradients = estimators.map((estimator) => {
    const byParameter = model.parameters.map((parameter) => {
      const flat = read(layout.gradientOutput(estimator, parameter, 0), parameter.input.size);
      return [parameter.name, reshape(flat, parameter.shape)];
    });
    return [estimator.label, Object.fromEntries(byParameter)];
  });
  return {
    logW: Array.from(await backend.logWeights(job), (logWeight) => offset + logWeight),
    bound: offset + read(layout.diagnosticOutput('iwae', 0), 1)[0],
    ess: read(layout.diagnosticOutput('ess', 0), 1)[0],
    gradients: Object.fromEntries(gradients),
  };
}
