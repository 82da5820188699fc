// An snr experiment in parts that run apart. Each part has a range of the replicates, and keeps their raw moments.

import * as z from 'zod/mini';
import { version } from '../../package.json';
import { fromBase64, toBase64 } from '../data/bytes.ts';
import { batchesAcross, type Tally, tallyOf } from '../engine/backend.ts';
import { type Job, largestK } from '../engine/job.ts';
import { InputError, isRecord, located } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { range, sum } from '../math/arrays.ts';
import { BatchMoments } from '../math/moments.ts';
import { SnrStudy } from '../studies/snr/study.ts';
import { type BackendOptions, environmentOf, onBackend } from './execute.ts';
import type { Environment, Result } from './result.ts';
import { parseExperiment } from './schema.ts';
import { common } from './summaries/format.ts';
import { type AnyExperiment, type Experiment, modelSourceOf } from './types.ts';
import { FORMAT_VERSION, refuseNewerVersion, validate } from './validate.ts';

/** The index counts from 1. */
export interface ShardName {
  readonly index: number;
  readonly count: number;
}

const ARRAYS = ['count', 'mean', 'squares', 'logWeights', 'traces'] as const;
type ArrayName = (typeof ARRAYS)[number];

/** Each array is f64 in base64, or empty if it is all zeros. */
type PackedTally = Readonly<Record<ArrayName, string>> & { readonly fault: number };

export interface Shard {
  readonly version: number;
  readonly shard: ShardName;
  readonly experiment: unknown;
  readonly environment: Environment;
  readonly seconds: number;
  readonly warnings: readonly string[];
  /** One for each value on the axis. */
  readonly tallies: readonly PackedTally[];
}

const fromOne = z.int().check(z.gte(1), z.lte(LIMITS.shards));
const shardSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  shard: z
    .object({ index: fromOne, count: fromOne })
    .check(z.refine(({ index, count }) => index <= count, 'its index is past its count.')),
  experiment: z.unknown(),
  ...common,
  seconds: z.number(),
  tallies: z.array(
    z.object({
      fault: z.int(),
      count: z.string(),
      mean: z.string(),
      squares: z.string(),
      logWeights: z.string(),
      traces: z.string(),
    }),
  ),
});

export function requireShardable(experiment: AnyExperiment, { count }: ShardName): asserts experiment is Experiment {
  if (experiment.study !== 'snr')
    throw new InputError(`Only the snr study has shards, and this is ${experiment.study}.`);
  if (experiment.at) throw new InputError('Shards cannot share one fit. Fit first, and give its result as "values".');
  if (count > experiment.replicates)
    throw new InputError(
      `There are ${formatCount(count)} shards for only ${formatCount(experiment.replicates)} replicates.`,
    );
}

function arraysOf({ moments: { count, mean, squares }, logWeights, traces }: Tally): Record<ArrayName, Float64Array> {
  return { count, mean, squares, logWeights, traces };
}

function pack(tally: Tally): PackedTally {
  const packed = Object.entries(arraysOf(tally)).map(([name, values]) => [
    name,
    values.some((value) => value !== 0) ? toBase64(new Uint8Array(values.buffer)) : '',
  ]);
  return { fault: tally.fault, ...Object.fromEntries(packed) };
}

export function runShard(experiment: AnyExperiment, shard: ShardName, options: BackendOptions = {}): Promise<Shard> {
  requireShardable(experiment, shard);
  const started = performance.now();
  const { points } = new SnrStudy(modelSourceOf(experiment), experiment);
  const [firstReplicate, replicates] = [shard.index - 1, shard.index].map((n) =>
    Math.floor((n * experiment.replicates) / shard.count),
  );
  return onBackend(options, async (backend, warnings) => {
    const tallies: PackedTally[] = [];
    for (const { job } of points) tallies.push(pack(await tallyOf(backend, { ...job, firstReplicate, replicates })));
    const seconds = (performance.now() - started) / 1000;
    return {
      version: FORMAT_VERSION,
      shard,
      experiment,
      environment: environmentOf(backend),
      seconds,
      warnings: [...warnings],
      tallies,
    };
  });
}

function emptyTally({ layout, replicates, keptLogWeights, traced, tracedReplicates }: Job): Tally {
  return {
    replicates,
    fault: 0,
    moments: new BatchMoments(layout.outputs, batchesAcross(layout.outputs)),
    logWeights: new Float64Array(keptLogWeights),
    traces: new Float64Array(traced.length * tracedReplicates),
  };
}

function unpack(packed: string | undefined, length: number): Float64Array {
  if (packed === '') return new Float64Array(length);
  if (packed?.length !== 4 * Math.ceil((8 * length) / 3) || !z.base64().safeParse(packed).success)
    throw new InputError('Its tallies are damaged.');
  return new Float64Array(fromBase64(packed).buffer);
}

function withShard(total: Tally, packed: PackedTally | undefined): Tally {
  const own = arraysOf(total);
  const [count, mean, squares, logWeights, traces] = ARRAYS.map((name) => unpack(packed?.[name], own[name].length));
  for (const cell of count.keys()) total.moments.add(cell, count[cell], mean[cell], squares[cell]);
  // A shard fills in only its own replicates' places.
  for (const [n, value] of logWeights.entries()) total.logWeights[n] += value;
  for (const [n, value] of traces.entries()) total.traces[n] += value;
  return { ...total, fault: Math.max(total.fault, packed?.fault ?? 0) };
}

function readShard(json: unknown): Shard & { readonly experiment: Experiment } {
  refuseNewerVersion(json, 'shard');
  if (!isRecord(json) || !json.shard) throw new InputError('It is not a shard. "run --shard" makes those.');
  const found = validate(shardSchema, json, 'shard');
  const experiment = parseExperiment(found.experiment);
  requireShardable(experiment, found.shard);
  if (found.environment.version !== version)
    throw new InputError(`It was made by estimator-lab ${found.environment.version}. Merge it with that version.`);
  return { ...found, experiment };
}

/** Joins shards as they come, so that memory does not grow with their number. */
export class Merger {
  private readonly names = new Map<number, string>();
  private readonly environments: Environment[] = [];
  private readonly warnings = new Set<string>();
  private seconds = 0;
  private tallies: Tally[] = [];
  private first?: {
    readonly name: string;
    readonly count: number;
    readonly experiment: Experiment;
    readonly study: SnrStudy;
  };

  add(name: string, json: unknown): void {
    try {
      this.include(name, readShard(json));
    } catch (error) {
      throw located(name, error);
    }
  }

  async finish(): Promise<Result> {
    if (!this.first) throw new InputError('There are no shards.');
    const { count, experiment, study } = this.first;
    const missing = range(count)
      .map((n) => n + 1)
      .filter((index) => !this.names.has(index));
    if (missing.length > 0)
      throw new InputError(
        `Of ${count} shards, these are missing: ${missing.slice(0, 20).join(', ')}${missing.length > 20 ? ', …' : ''}.`,
      );
    const { environments, seconds } = this;
    const environment = {
      ...(environments.find(({ backend }) => backend === 'webgpu') ?? environments[0]),
      adapter: [...new Set(environments.map(({ adapter }) => adapter))].join('; '),
      software: environments.some(({ software }) => software),
    };
    const samples = experiment.replicates * sum(study.points.map(({ job }) => job.batch.length * largestK(job)));
    const tables = await study.tabulate(this.tallies);
    return {
      version: FORMAT_VERSION,
      experiment,
      environment,
      timing: { seconds, samples, samplesPerSecond: samples / seconds },
      progress: 1,
      ...tables,
      warnings: [...this.warnings, ...tables.warnings],
    };
  }

  private include(
    name: string,
    { shard, experiment, environment, seconds, warnings, tallies }: ReturnType<typeof readShard>,
  ): void {
    this.first ??= { name, count: shard.count, experiment, study: new SnrStudy(modelSourceOf(experiment), experiment) };
    const { first } = this;
    const other = (Object.keys({ ...first.experiment, ...experiment }) as (keyof Experiment)[]).find(
      (field) => JSON.stringify(experiment[field]) !== JSON.stringify(first.experiment[field]),
    );
    if (other) throw new InputError(`Its experiment differs from that of ${first.name} in "${other}".`);
    if (shard.count !== first.count)
      throw new InputError(`It is one of ${shard.count} shards, and ${first.name} is one of ${first.count}.`);
    if (this.names.has(shard.index))
      throw new InputError(`It is shard ${shard.index}, and so is ${this.names.get(shard.index)}.`);
    this.tallies = first.study.points.map(({ job }, place) =>
      withShard(this.tallies[place] ?? emptyTally(job), tallies[place]),
    );
    this.names.set(shard.index, name);
    this.environments.push(environment);
    this.seconds += seconds;
    for (const warning of warnings) this.warnings.add(warning);
  }
}
