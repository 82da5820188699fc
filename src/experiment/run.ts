import { version } from '../../package.json';
import { CpuBackend } from '../cpu/backend.ts';
import type { Backend } from '../engine/backend.ts';
import { DeviceLimitError } from '../errors.ts';
import { WebGpuBackend, type WebGpuOptions } from '../gpu/backend.ts';
import { type Evaluation, evaluateNoise } from '../studies/evaluate.ts';
import { SnrStudy } from '../studies/snr.ts';
import type { Result } from './result.ts';
import {
  type EvaluationInput,
  type Experiment,
  type ExperimentInput,
  modelSourceOf,
  parseEvaluationCase,
  parseExperiment,
} from './schema.ts';

export interface BackendOptions extends WebGpuOptions {
  /** Without one, the work runs in f64 on the calling thread. */
  readonly device?: GPUDevice;
  /** Whether work that is too large for the device moves to the CPU, and does not fail. */
  readonly fallBack?: boolean;
}

export interface RunOptions extends BackendOptions {
  /** Aborting rejects with the signal's reason, within one submit. */
  readonly signal?: AbortSignal;
  /** Called a few times a second with the result so far. */
  readonly onSnapshot?: (partial: Result) => void;
}

const SNAPSHOT_MILLISECONDS = 250;
/** Snapshots of a very wide result are spaced out, so that they take at most this share of the time. */
const SNAPSHOT_SHARE = 0.1;

/** Does `work` on the device's backend, or on the CPU's with the reason why. */
async function onBackend<Found>(
  { device, fallBack, ...options }: BackendOptions,
  work: (backend: Backend, notes: string[]) => Promise<Found>,
): Promise<Found> {
  if (!device) return work(new CpuBackend(), []);
  try {
    return await work(new WebGpuBackend(device, options), []);
  } catch (error) {
    if (!(error instanceof DeviceLimitError)) throw error;
    if (!fallBack) throw new DeviceLimitError(`${error.message} The CPU backend can run it.`);
    return work(new CpuBackend(), [`${error.message} It ran on the CPU instead.`]);
  }
}

/** Runs an experiment. The page, the command and the library all come through here. */
export async function run(input: ExperimentInput, options: RunOptions = {}): Promise<Result> {
  const started = performance.now();
  const experiment = parseExperiment(input);
  const study = new SnrStudy(modelSourceOf(experiment), experiment);
  return onBackend(options, (backend, notes) => runOn(backend, notes, { experiment, study, started }, options));
}

async function runOn(
  backend: Backend,
  notes: readonly string[],
  { experiment, study, started }: { experiment: Experiment; study: SnrStudy; started: number },
  options: RunOptions,
): Promise<Result> {
  const environment = { backend: backend.name, adapter: backend.adapter, software: backend.software, version };
  const batch = experiment.batchSize === undefined ? undefined : study.batch.map((example) => example + 1);

  let nextSnapshot = 0;
  for await (const { progress, samples, tables } of study.run(backend, options.signal)) {
    const isFinal = progress === 1;
    const asked = performance.now();
    if (!isFinal && (!options.onSnapshot || asked < nextSnapshot)) continue;
    const found = await tables();
    const seconds = (performance.now() - started) / 1000;

    const timing = { seconds, samples, samplesPerSecond: samples / seconds };
    const result: Result = {
      version: experiment.version,
      experiment,
      environment,
      timing,
      progress,
      ...(batch && { batch }),
      ...found,
      warnings: [...notes, ...found.warnings],
    };
    if (isFinal) return result;
    options.onSnapshot?.(result);
    nextSnapshot = asked + Math.max(SNAPSHOT_MILLISECONDS, (performance.now() - asked) / SNAPSHOT_SHARE);
  }
  throw new Error('The backend ended before the last replicate.');
}

/** Each estimator's gradient for given noise. */
export async function evaluate(input: EvaluationInput, options: BackendOptions = {}): Promise<Evaluation> {
  const evaluationCase = parseEvaluationCase(input);
  return onBackend(options, async (backend, warnings) => ({
    ...(await evaluateNoise(modelSourceOf(evaluationCase), evaluationCase, backend)),
    ...(warnings.length > 0 && { warnings }),
  }));
}
