import { basename } from 'node:path';
import { InputError, suggest } from '../errors.ts';
import { snrAt } from '../experiment/checkpoint.ts';
import { wordsIn } from '../experiment/format.ts';
import { MEASURES, type MeasureId } from '../experiment/measures.ts';
import { parseExperiment } from '../experiment/schema.ts';
import type { ShardName } from '../experiment/shards.ts';
import { formatOf } from '../experiment/summaries/index.ts';
import type { AnyExperiment } from '../experiment/types.ts';
import type { CheckpointRow } from '../studies/train/tables.ts';
import { inlineFiles, loadExperiment } from './load.ts';
import { type OutputFlags, perform } from './perform.ts';
import { shardCommand } from './shard-commands.ts';

/** Any other flag is a field of the experiment, already parsed. */
type Flags = OutputFlags & Readonly<Record<string, unknown>>;

export function measuresIn(list: string): MeasureId[] {
  const known = Object.keys(MEASURES);
  const stray = wordsIn(list).find((word) => !known.includes(word));
  if (stray) throw new InputError(`--show: unknown measure "${stray}".${suggest(stray, known)}`);
  return wordsIn(list) as MeasureId[];
}

function fieldsIn({
  backend,
  json,
  out,
  csv,
  plot,
  parameter,
  draws,
  resume,
  save,
  ...fields
}: Flags): Record<string, unknown> {
  return fields;
}

/** `wanted` is "estimator:K:step". */
function atCheckpoint(
  race: AnyExperiment,
  checkpoints: readonly CheckpointRow[] | undefined,
  wanted: string,
): AnyExperiment {
  if (race.study !== 'train' || !checkpoints?.length)
    throw new InputError('--checkpoint: it needs the result file of a race that has checkpoints.');
  const found = checkpoints.find(({ estimator, K, step }) => `${estimator}:${K}:${step}` === wanted);
  if (found) return snrAt(race, found);
  const listed = (of: (row: CheckpointRow) => string | number): string => [...new Set(checkpoints.map(of))].join(', ');
  throw new InputError(
    `--checkpoint: there is no "${wanted}". Give estimator:K:step, from ${listed(({ estimator, K }) => `${estimator}:${K}`)} and the steps ${listed(({ step }) => step)}.`,
  );
}

export async function runCommand(
  name: string,
  { show, checkpoint, shard, ...flags }: Flags & { show: MeasureId[]; checkpoint?: string; shard?: ShardName },
): Promise<void> {
  const {
    experiment: loaded,
    summary: reported,
    file,
    checkpoints,
    imagesPath,
    view,
    pinned,
  } = await loadExperiment(name);
  const overrides = { ...fieldsIn(flags), ...(flags.images && { images: basename(flags.images) }) };
  const base = checkpoint === undefined ? loaded : atCheckpoint(loaded, checkpoints, checkpoint);
  const experiment = parseExperiment({ ...base, ...overrides } as unknown);
  if (shard) return shardCommand(experiment, shard, flags, file);
  const result = await perform(experiment, { images: imagesPath, ...flags }, file, show, { view, pinned });
  if (!reported || base !== loaded || Object.keys(overrides).length > 0) return;
  const reproduces = formatOf(loaded).reproduces(result, reported);
  if (reproduces !== undefined)
    console.error(`This run ${reproduces ? 'reproduces' : 'differs from'} the reported result.`);
}

/** `fit` and `advise`, which take a program and its files in place of an experiment. */
export async function programCommand(study: 'fit' | 'advise', file: string, flags: Flags): Promise<void> {
  const experiment = parseExperiment(await inlineFiles({ study, model: { file }, ...fieldsIn(flags) }, '.'));
  await perform(experiment, flags, file);
}
