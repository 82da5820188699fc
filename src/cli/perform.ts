// What every command that runs an experiment does: show progress, then print and save the result.

import { SingleBar } from 'cli-progress';
import { InputError, messageOf, suggest } from '../errors.ts';
import type { MeasureId } from '../experiment/measures.ts';
import { isResultOf, type Result } from '../experiment/result.ts';
import type { AnyExperiment, Study } from '../experiment/types.ts';
import { drawsAsCsv, tableOf } from '../figures/export.ts';
import type { Shared } from '../sharing/link.ts';
import type { Attachments } from '../studies/vae/study.ts';
import { readBinary, requireWritable, writeAtomically } from './files.ts';
import { within } from './load.ts';
import { savePlot } from './plot.ts';
import { formatReport } from './reports/index.ts';
import { type BackendChoice, withRunner } from './runner.ts';
import { printable } from './terminal.ts';

const EXPORTED_DRAWS = 4_000;

export interface OutputFlags {
  readonly backend: BackendChoice;
  readonly json?: boolean;
  readonly out?: string;
  readonly draws?: string;
  readonly csv?: string;
  readonly plot?: string;
  readonly parameter?: string;
  readonly images?: string;
  readonly resume?: string;
  readonly save?: string;
}

/** Ctrl-C, a scheduler's time limit, and a terminal that closes. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Runs with a progress bar. If it is stopped, or the device or the browser fails, it gives the last snapshot. */
async function runWithProgress(
  experiment: AnyExperiment,
  backend: BackendChoice,
  attachments: Attachments,
): Promise<Result<Study>> {
  const stop = new AbortController();
  const onSignal = (): void => stop.abort(new Error('Stopped before there was any result.'));
  for (const name of STOP_SIGNALS) process.once(name, onSignal);
  const bar = new SingleBar({
    stream: process.stderr,
    format: '{bar} {percentage}%    {eta_formatted} left',
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: true,
  });
  let latest: Result<Study> | undefined;
  const onSnapshot = (partial: Result<Study>): void => {
    latest = partial;
    bar.update(partial.progress);
  };
  try {
    return await withRunner(backend, (runner) => {
      bar.start(1, 0);
      return runner.run(experiment, { ...attachments, signal: stop.signal, onSnapshot });
    });
  } catch (error) {
    if (!latest || error instanceof InputError) throw error;
    return stop.signal.aborted ? latest : { ...latest, warnings: [messageOf(error), ...latest.warnings] };
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, onSignal);
    bar.stop();
  }
}

async function attachmentsFor({ study }: AnyExperiment, { images, resume, save }: OutputFlags): Promise<Attachments> {
  if (study !== 'vae' && (resume ?? save) !== undefined)
    throw new InputError('--save and --resume are for the vae study.');
  if (save !== undefined) await requireWritable(save);
  return {
    images: images === undefined ? undefined : await readBinary(images),
    resume: resume === undefined ? undefined : await readBinary(resume),
    onCheckpoint:
      save === undefined ? undefined : (bytes, step) => writeAtomically(save.replaceAll('{step}', `${step}`), bytes),
  };
}

/** Finds a fault in the outputs before the work, and not after it. */
export async function checkOutputs({ out, draws, csv, plot, parameter }: Omit<OutputFlags, 'backend'>): Promise<void> {
  if (plot !== undefined && !/\.(svg|png)$/i.test(plot))
    throw new InputError('--plot: the name must end in .svg or .png.');
  if (plot === undefined && parameter !== undefined) throw new InputError('--parameter: it goes with --plot.');
  for (const path of [out, draws, csv, plot]) if (path !== undefined) await requireWritable(path);
}

function measuredIn(result: Result<Study>, parameter: string): string {
  const names = isResultOf('snr', result) ? result.parameters.map(({ name }) => name) : [];
  if (names.includes(parameter)) return parameter;
  throw new InputError(`--parameter: this result has no gradient in "${parameter}".${suggest(parameter, names)}`);
}

export async function present(
  result: Result<Study>,
  { json, out, csv, plot, parameter }: Omit<OutputFlags, 'backend'>,
  measures: readonly MeasureId[],
  shown: Pick<Shared, 'view' | 'pinned'> = {},
): Promise<void> {
  const { experiment } = result;
  console.log(json ? JSON.stringify(result) : printable(formatReport(result, measures, process.stdout.columns || 120)));
  if (out !== undefined) await writeAtomically(out, `${JSON.stringify(result)}\n`);
  if (csv !== undefined) await writeAtomically(csv, tableOf({ experiment, summary: result }));
  for (const warning of result.warnings) console.error(`Warning: ${printable(warning)}`);
  if (plot === undefined) return;
  const view = parameter === undefined ? shown.view : { ...shown.view, parameter: measuredIn(result, parameter) };
  await savePlot(plot, { ...shown, view, experiment, summary: result });
}

/** `file` is named in front of any fault in the input. */
export async function perform(
  experiment: AnyExperiment,
  flags: OutputFlags,
  file?: string,
  measures: readonly MeasureId[] = [],
  shown: Pick<Shared, 'view' | 'pinned'> = {},
): Promise<Result<Study>> {
  const { draws } = flags;
  if (draws !== undefined && experiment.study !== 'fit') throw new InputError('--draws: only a fit has draws.');
  await checkOutputs(flags);
  const wanted =
    experiment.study === 'fit' && draws !== undefined
      ? { ...experiment, draws: experiment.draws || EXPORTED_DRAWS }
      : experiment;
  const result = await within(file, async () =>
    runWithProgress(wanted, flags.backend, await attachmentsFor(experiment, flags)),
  );
  await present(result, flags, measures, shown);
  if (result.progress < 1)
    throw new Error(`Stopped at ${Math.floor(100 * result.progress)}%. The result covers what was done.`);
  if (draws !== undefined && isResultOf('fit', result)) await writeAtomically(draws, drawsAsCsv(result));
  return result;
}
