import { SingleBar } from 'cli-progress';
import { InputError, suggest } from '../errors.ts';
import { parseKList } from '../experiment/format.ts';
import { MEASURES, type MeasureId } from '../experiment/measures.ts';
import type { Result } from '../experiment/result.ts';
import { type Experiment, parseExperiment } from '../experiment/schema.ts';
import { reproduces } from '../experiment/summary.ts';
import { requireWritable, writeAtomically } from './files.ts';
import { loadExperiment, within } from './load.ts';
import { formatReport } from './report.ts';
import { type BackendChoice, withRunner } from './runner.ts';
import { printable } from './terminal.ts';

export interface RunFlags {
  readonly backend: BackendChoice;
  readonly json?: boolean;
  readonly out?: string;
  readonly show: string;
  readonly K?: string;
  readonly estimators?: string;
  readonly replicates?: number;
  readonly seed?: number;
}

function wordsIn(list: string): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

function measuresIn(list: string): MeasureId[] {
  const known = Object.keys(MEASURES);
  const stray = wordsIn(list).find((word) => !known.includes(word));
  if (stray) throw new InputError(`--show: unknown measure "${stray}".${suggest(stray, known)}`);
  return wordsIn(list) as MeasureId[];
}

function overridesIn({ K, estimators, replicates, seed }: RunFlags): Partial<Experiment> {
  return {
    ...(K !== undefined && { K: parseKList(K) }),
    ...(estimators !== undefined && { estimators: wordsIn(estimators) }),
    ...(replicates !== undefined && { replicates }),
    ...(seed !== undefined && { seed }),
  };
}

/** Runs with a progress bar. After Ctrl-C, gives the last snapshot. */
async function runWithProgress(experiment: Experiment, backend: BackendChoice): Promise<Result> {
  const stop = new AbortController();
  process.once('SIGINT', () => stop.abort(new Error('Stopped before the first replicate.')));
  const bar = new SingleBar({
    stream: process.stderr,
    format: '{bar} {percentage}%    {eta_formatted} left',
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: true,
  });
  let latest: Result | undefined;
  const onSnapshot = (partial: Result): void => {
    latest = partial;
    bar.update(partial.progress);
  };
  try {
    return await withRunner(backend, (runner) => {
      bar.start(1, 0);
      return runner.run(experiment, { signal: stop.signal, onSnapshot });
    });
  } catch (error) {
    if (stop.signal.aborted && latest) return latest;
    throw error;
  } finally {
    bar.stop();
  }
}

export async function runCommand(name: string, flags: RunFlags): Promise<void> {
  const { experiment: loaded, summary: reported, file } = await loadExperiment(name);
  const overrides = overridesIn(flags);
  const measures = measuresIn(flags.show);
  const experiment = parseExperiment({ ...loaded, ...overrides });
  if (flags.out !== undefined) await requireWritable(flags.out);
  const result = await within(file, () => runWithProgress(experiment, flags.backend));

  console.log(
    flags.json ? JSON.stringify(result) : printable(formatReport(result, measures, process.stdout.columns || 120)),
  );
  if (flags.out !== undefined) await writeAtomically(flags.out, `${JSON.stringify(result)}\n`);
  for (const warning of result.warnings) console.error(`Warning: ${printable(warning)}`);
  if (result.progress < 1)
    throw new Error(`Stopped at ${Math.floor(100 * result.progress)}%. The result covers what was done.`);
  if (reported?.replicates === result.replicates && Object.keys(overrides).length === 0) {
    console.error(
      reproduces(result, reported)
        ? 'This run reproduces the reported result.'
        : 'This run differs from the reported result.',
    );
  }
}
