import { SingleBar } from 'cli-progress';
import { parseKList } from '../experiment/format.ts';
import { isComplete, type Result } from '../experiment/result.ts';
import { type Experiment, parseExperiment } from '../experiment/schema.ts';
import { reproduces } from '../experiment/summary.ts';
import { formatCount } from '../limits.ts';
import { requireWritable, writeAtomically } from './files.ts';
import { loadExperiment, within } from './load.ts';
import { formatReport, printable } from './report.ts';
import { type BackendChoice, withRunner } from './runner.ts';

export interface RunFlags {
  readonly backend: BackendChoice;
  readonly json?: boolean;
  readonly out?: string;
  readonly K?: string;
  readonly estimators?: string;
  readonly replicates?: number;
  readonly seed?: number;
}

function overridesIn({ K, estimators, replicates, seed }: RunFlags): Partial<Experiment> {
  return {
    ...(K !== undefined && { K: parseKList(K) }),
    ...(estimators !== undefined && { estimators: estimators.split(/[\s,]+/).filter(Boolean) }),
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
    format: '{bar} {percentage}%  {value} of {total} replicates  {eta_formatted} left',
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: true,
  });
  let latest: Result | undefined;
  const onSnapshot = (partial: Result): void => {
    latest = partial;
    bar.update(partial.replicates);
  };
  try {
    return await withRunner(backend, (runner) => {
      bar.start(experiment.replicates, 0);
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
  const experiment = parseExperiment({ ...loaded, ...overrides });
  if (flags.out !== undefined) await requireWritable(flags.out);
  const result = await within(file, () => runWithProgress(experiment, flags.backend));

  console.log(flags.json ? JSON.stringify(result) : printable(formatReport(result, process.stdout.columns || 120)));
  if (flags.out !== undefined) await writeAtomically(flags.out, `${JSON.stringify(result)}\n`);
  for (const warning of result.warnings) console.error(`Warning: ${printable(warning)}`);
  if (!isComplete(result))
    throw new Error(`Stopped after ${formatCount(result.replicates)} replicates. The result covers those.`);
  if (reported?.replicates === result.replicates && Object.keys(overrides).length === 0) {
    console.error(
      reproduces(result, reported)
        ? 'This run reproduces the reported result.'
        : 'This run differs from the reported result.',
    );
  }
}
