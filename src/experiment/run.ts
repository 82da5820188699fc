import type { Evaluation } from '../studies/evaluate.ts';
import type { BackendOptions, RunOptions } from './execute.ts';
import { execute, onBackend } from './execute.ts';
import type { Result } from './result.ts';
import { parseEvaluationCase, parseExperiment } from './schema.ts';
import type { EvaluationInput, ExperimentInput, Study } from './types.ts';
import { modelSourceOf } from './types.ts';

/** Checks an experiment, and runs it. */
export async function run<Name extends Study = 'snr'>(
  input: ExperimentInput<Name>,
  options: RunOptions<Name> = {},
): Promise<Result<Name>> {
  return execute(parseExperiment(input), options);
}

/** Each estimator's gradient for given noise. */
export function evaluate(
  input: EvaluationInput & { readonly ancestors?: undefined },
  options?: BackendOptions,
): Promise<Evaluation>;
export function evaluate(input: EvaluationInput, options?: BackendOptions): Promise<Evaluation<boolean>>;
export async function evaluate(input: EvaluationInput, options: BackendOptions = {}): Promise<Evaluation<boolean>> {
  const evaluationCase = parseEvaluationCase(input);
  return onBackend(options, async (backend, warnings) => ({
    ...(await (
      await import('../studies/evaluate.ts')
    ).evaluateNoise(modelSourceOf(evaluationCase), evaluationCase, backend)),
    ...(warnings.size > 0 && { warnings: [...warnings] }),
  }));
}
