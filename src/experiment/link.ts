// A link's fragment is "v1." and then JSON, deflated and written in URL-safe base64. docs/experiments.md has the format.

import * as z from 'zod/mini';
import { InputError, messageOf } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { presetExperiment, presetOf } from '../presets/index.ts';
import { type Experiment, parseExperiment } from './schema.ts';
import { roundSummary, type Summary, summarySchema } from './summary.ts';
import { FORMAT_VERSION, isRecord, refuseNewerVersion, validate } from './validate.ts';

export interface Shared {
  readonly experiment: Experiment;
  /** What the sender saw, rounded. It is a claim until the experiment is rerun. */
  readonly summary?: Summary;
}

/** Where `estimator-lab serve` puts the page unless told otherwise. */
export const DEFAULT_PAGE = 'http://127.0.0.1:5173/';

const FRAGMENT = /^v(\d+)\.(.*)$/s;
const TABLES = ['gradients', 'slopes', 'bounds', 'ess'] as const;
/** No table of a summary that fits in a link has more. */
const MOST_ROWS = 200_000;

type Fields = Record<string, unknown>;

const payloadSchema = z.object({
  preset: z.optional(z.string()),
  experiment: z.custom<Fields>(isRecord),
  summary: z.optional(z.custom<Fields>(isRecord)),
});
const columnsSchema = z.record(z.string(), z.array(z.unknown()).check(z.maxLength(MOST_ROWS)));

/** Tables compress far better by column. */
function toColumns(rows: readonly object[]): Record<string, unknown[]> {
  return Object.fromEntries(Object.keys(rows[0] ?? {}).map((name) => [name, rows.map((row) => (row as Fields)[name])]));
}

function toRows(table: unknown): Fields[] {
  const columns = Object.entries(validate(columnsSchema, table, 'table')).slice(0, 32);
  return (columns[0]?.[1] ?? []).map((_, row) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[row]])),
  );
}

/** The fields of `experiment` that differ from `base`. Null stands for one that it lacks. */
function changesFrom(base: Experiment, experiment: Experiment): Fields {
  const names = Object.keys({ ...base, ...experiment }) as (keyof Experiment)[];
  const changed = names.filter((name) => JSON.stringify(base[name]) !== JSON.stringify(experiment[name]));
  return Object.fromEntries(changed.map((name) => [name, experiment[name] ?? null]));
}

/** A link that opens an experiment, and a result of it if one is given, on the page at `page`. */
export async function createLink({ experiment, summary }: Shared, page: string = DEFAULT_PAGE): Promise<string> {
  const preset = presetOf(experiment)?.id;
  const short = summary && roundSummary(validate(summarySchema, summary, 'result'));
  const json = new Blob([
    JSON.stringify({
      preset,
      experiment: preset ? changesFrom(presetExperiment(preset), experiment) : experiment,
      summary: short && { ...short, ...Object.fromEntries(TABLES.map((name) => [name, toColumns(short[name])])) },
    }),
  ]);
  if (json.size > LIMITS.linkBytes) {
    const sizes = `${formatCount(json.size)} bytes, and the limit is ${formatCount(LIMITS.linkBytes)}`;
    throw new InputError(`This experiment is too large for a link: it has ${sizes}. Share the result as a file.`);
  }
  const packed = new Uint8Array(
    await new Response(json.stream().pipeThrough(new CompressionStream('deflate'))).arrayBuffer(),
  );
  const base64 = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(''));
  return `${page.split('#')[0]}#v${FORMAT_VERSION}.${base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')}`;
}

async function unpack(text: string): Promise<unknown> {
  const packed = Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (character) =>
    character.charCodeAt(0),
  );
  // Fed in small pieces, so that a link that unpacks to gigabytes is refused before much of it exists.
  let fed = 0;
  const pieces = new ReadableStream<BufferSource>({
    pull: (controller) => {
      if (fed >= packed.length) return controller.close();
      controller.enqueue(packed.subarray(fed, fed + 4_096));
      fed += 4_096;
    },
  });
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const write = (chunk: Uint8Array<ArrayBuffer>): void => {
    size += chunk.length;
    if (size > LIMITS.linkBytes)
      throw new InputError(`The link unpacks to more than the limit of ${formatCount(LIMITS.linkBytes)} bytes.`);
    chunks.push(chunk);
  };
  await pieces.pipeThrough(new DecompressionStream('deflate')).pipeTo(new WritableStream({ write }));
  return JSON.parse(await new Blob(chunks).text());
}

/** Reads a whole link, or its fragment. */
export async function openLink(link: string): Promise<Shared> {
  // Mail and terminals wrap long lines.
  const [, version, text] = FRAGMENT.exec(link.slice(link.indexOf('#') + 1).replace(/\s|%20|%0A|%0D/gi, '')) ?? [];
  if (text === undefined)
    throw new InputError('This is not a link to an experiment: the part after "#" should start with "v1.".');
  refuseNewerVersion({ version: Number(version) }, 'link');
  const unpacked = await unpack(text).catch((error: unknown) => {
    throw error instanceof InputError
      ? error
      : new InputError('The link is damaged or cut short. Ask for it again, and copy all of it.');
  });
  try {
    const { preset, experiment: changes, summary } = validate(payloadSchema, unpacked, 'its contents');
    const fields = Object.entries({ ...(preset !== undefined && presetExperiment(preset)), ...changes });
    const experiment = parseExperiment(Object.fromEntries(fields.filter(([, value]) => value !== null)));
    if (!summary) return { experiment };
    const tables = Object.fromEntries(TABLES.map((name) => [name, toRows(summary[name])]));
    return { experiment, summary: validate(summarySchema, { ...summary, ...tables }, 'summary') };
  } catch (error) {
    throw new InputError(`The link cannot be opened. ${messageOf(error)}`);
  }
}
