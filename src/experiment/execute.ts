import { version } from '../../package.json';
import type { Threads } from '../cpu/crew.ts';
import type { Backend } from '../engine/backend.ts';
import { DeviceLimitError } from '../errors.ts';
import { WebGpuBackend, type WebGpuOptions } from '../gpu/backend.ts';
import { Connection } from '../gpu/connection.ts';
import type { ModelSource } from '../model/model.ts';
import { SnrStudy } from '../studies/snr/study.ts';
import type { Report, Work } from '../studies/study.ts';
import type { Attachments } from '../studies/vae/study.ts';
import { withExperiment } from './remote.ts';
import type { Environment, Result, TablesOf } from './result.ts';
import type { ExperimentOf, Study } from './types.ts';
import { modelSourceOf } from './types.ts';

export interface BackendOptions extends WebGpuOptions {
  /** Without one, the work runs in f64 on the calling thread. */
  readonly device?: GPUDevice;
  /** Whether work that is too large for the device moves to the CPU, and does not fail. */
  readonly fallBack?: boolean;
  /** How the page and the command give the CPU backend more cores. They cannot change a result. */
  readonly threads?: Threads;
}

export interface RunOptions<Name extends Study = 'snr'> extends BackendOptions, Attachments {
  /** Aborting rejects with the signal's reason, within one submit. */
  readonly signal?: AbortSignal;
  /** Called a few times a second with the result so far. */
  readonly onSnapshot?: (partial: Result<Name>) => void;
}

const SNAPSHOT_MILLISECONDS = 250;
/** Snapshots of a very wide result are spaced out, so that they take at most this share of the time. */
const SNAPSHOT_SHARE = 0.1;

/** Does `work` on the device's backend, or on the CPU's with the reason why. */
export async function onBackend<Found>(
  { device, fallBack, threads, ...options }: BackendOptions,
  work: (backend: Backend, notes: Set<string>) => Promise<Found>,
): Promise<Found> {
  const onCpu = async (notes: string[]): Promise<Found> =>
    work(new (await import('../cpu/backend.ts')).CpuBackend(threads), new Set(notes));
  if (!device) return onCpu([]);
  const notes = new Set<string>();
  const connection = new Connection(device, (note) => notes.add(note));
  try {
    return await work(new WebGpuBackend(connection, options), notes);
  } catch (error) {
    if (!(error instanceof DeviceLimitError)) throw error;
    if (!fallBack) throw new DeviceLimitError(`${error.message} The CPU backend can run it.`);
    return onCpu([`${error.message} It ran on the CPU instead.`]);
  } finally {
    connection.close();
  }
}

export function environmentOf({ name, adapter, software }: Backend): Environment {
  return { backend: name, adapter, software, version };
}

type Runner<Name extends Study> = (
  source: ModelSource,
  experiment: ExperimentOf<Name>,
  work: Work,
  report: Report<TablesOf[Name]>,
  attachments: Attachments,
) => Promise<TablesOf[Name]>;

/** Each study's code is loaded when it is first run, so that the page's first chart waits for less. */
const RUNNERS: { readonly [Name in Study]: Runner<Name> } = {
  snr: async (source, settings, work, report) =>
    settings.at
      ? (await import('../studies/snr/at-fitted.ts')).runAtFitted(source, settings, work, report)
      : new SnrStudy(source, settings).run(work, report),
  train: async (source, settings, work, report) =>
    new (await import('../studies/train/study.ts')).TrainStudy(source, settings).run(work, report),
  fit: async (source, settings, work, report) =>
    (await import('../studies/fit/study.ts')).runFit(source, settings, work, report),
  advise: async (source, settings, work, report) =>
    (await import('../studies/advise/study.ts')).runAdvise(source, settings, work, report),
  cavi: async (source, settings, work, report) =>
    new (await import('../studies/cavi/study.ts')).CaviStudy(source, settings).run(work, report),
  vae: async (...all) => (await import('../studies/vae/study.ts')).runVae(...all),
  mechanism: async (source, settings, work) =>
    (await import('../studies/mechanism/study.ts')).runMechanism(source, settings, work),
};

/** Runs an experiment that has been parsed. The page, the command and the library all come through here. */
export async function execute<Name extends Study>(
  experiment: ExperimentOf<Name>,
  options: RunOptions<Name>,
): Promise<Result<Name>> {
  const started = performance.now();
  const runStudy: Runner<Name> = RUNNERS[experiment.study as Name];

  return onBackend(options, async (backend, notes) => {
    const work: Work = { backend, signal: options.signal, samples: 0, notes };
    const environment = environmentOf(backend);
    function resultOf(progress: number, tables: TablesOf[Study]): Result<Name> {
      const seconds = (performance.now() - started) / 1000;
      const timing = { seconds, samples: work.samples, samplesPerSecond: work.samples / seconds };
      const findings = { version: experiment.version, environment, timing, progress, ...tables };
      return withExperiment({ ...findings, warnings: [...work.notes, ...tables.warnings] }, experiment) as Result<Name>;
    }

    let nextSnapshot = 0;
    const report: Report<TablesOf[Name]> = async (progress, tables) => {
      const asked = performance.now();
      options.signal?.throwIfAborted();
      if (!options.onSnapshot || asked < nextSnapshot) return;
      options.onSnapshot(resultOf(progress, await tables()));
      nextSnapshot = asked + Math.max(SNAPSHOT_MILLISECONDS, (performance.now() - asked) / SNAPSHOT_SHARE);
    };
    return resultOf(1, await runStudy(modelSourceOf(experiment), experiment, work, report, options));
  });
}
