import { InputError } from '../errors.ts';
import type { MeasureId } from '../experiment/measures.ts';
import { Merger, requireShardable, type ShardName } from '../experiment/shards.ts';
import type { AnyExperiment } from '../experiment/types.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { readJson, writeAtomically } from './files.ts';
import { within } from './load.ts';
import { checkOutputs, type OutputFlags, present } from './perform.ts';
import { withRunner } from './runner.ts';

export function parseShard(text: string): ShardName {
  const [index, count] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (!(index >= 1 && index <= count))
    throw new InputError(`--shard: expected i/n with i from 1 to n, but found "${text}".`);
  if (count > LIMITS.shards) throw new InputError(`--shard: the limit is ${formatCount(LIMITS.shards)} shards.`);
  return { index, count };
}

export async function shardCommand(
  experiment: AnyExperiment,
  shard: ShardName,
  flags: OutputFlags,
  file?: string,
): Promise<void> {
  const { backend, out, json, csv, plot } = flags;
  if ((csv ?? plot) !== undefined)
    throw new InputError('--shard: a shard has no table or chart. Ask "merge" for them.');
  if (out === undefined && !json) throw new InputError('--shard: give --out or --json, so that the shard is kept.');
  requireShardable(experiment, shard);
  await checkOutputs({ out });
  const found = await within(file, () => withRunner(backend, (runner) => runner.runShard(experiment, shard)));
  if (json) console.log(JSON.stringify(found));
  if (out !== undefined) await writeAtomically(out, `${JSON.stringify(found)}\n`);
}

export async function mergeCommand(
  files: readonly string[],
  { show, ...flags }: Omit<OutputFlags, 'backend'> & { readonly show: readonly MeasureId[] },
): Promise<void> {
  await checkOutputs(flags);
  const merger = new Merger();
  for (const file of files) merger.add(file, await readJson(file));
  await present(await merger.finish(), flags, show);
}
