// A link's fragment is "v1." and then JSON, deflated and written in URL-safe base64. See docs/experiments.md.

import * as z from 'zod/mini';
import { decompress, fromBase64, toBase64 } from '../data/bytes.ts';
import { InputError, isRecord, messageOf } from '../errors.ts';
import { parseExperiment } from '../experiment/schema.ts';
import { type AnySummary, formatOf } from '../experiment/summaries/index.ts';
import type { AnyExperiment } from '../experiment/types.ts';
import { FORMAT_VERSION, refuseNewerVersion, validate } from '../experiment/validate.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { changedFields, fieldOf, nearestPreset, presetById, presetExperiment } from '../presets/index.ts';
import type { Preset } from '../presets/preset.ts';

export type ViewState = Readonly<Record<string, string | number | boolean | undefined>>;

export interface Shared {
  readonly experiment: AnyExperiment;
  /** What the sender saw, rounded. It is a claim until the experiment is rerun. */
  readonly summary?: AnySummary;
  /** The id of the preset that the experiment is a change of. By default, the nearest one. */
  readonly preset?: string;
  /** What the sender had picked in the page. A view ignores whatever it does not know. */
  readonly view?: ViewState;
  /** A result that is drawn behind this one. */
  readonly pinned?: Shared;
}

/** Where `estimator-lab serve` puts the page unless told otherwise. */
export const DEFAULT_PAGE = 'http://127.0.0.1:5173/';

const FRAGMENT = /^v(\d+)\.(.*)$/s;

type Fields = Record<string, unknown>;

const payloadSchema = z.object({
  pinned: z.optional(z.unknown()),
  preset: z.optional(z.string()),
  experiment: z.custom<Fields>(isRecord),
  summary: z.optional(z.custom<Fields>(isRecord)),
  view: z.optional(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
});

/** Null stands for a field that the experiment lacks. */
function changesFrom(preset: Preset, experiment: AnyExperiment): Fields {
  return Object.fromEntries(changedFields(preset, experiment).map((name) => [name, fieldOf(experiment, name) ?? null]));
}

function toPayload({ experiment, summary, preset: id, view = {}, pinned }: Shared): Fields {
  const preset = id === undefined ? nearestPreset(experiment) : presetById(id);
  const format = formatOf(experiment);
  return {
    preset: preset?.id,
    experiment: preset ? changesFrom(preset, experiment) : experiment,
    summary: summary && format.pack(validate(format.schema, summary, 'result')),
    view: Object.keys(view).length > 0 ? view : undefined,
    pinned: pinned && toPayload({ ...pinned, pinned: undefined }),
  };
}

function fromPayload(payload: unknown, mayPin = true): Shared {
  const { preset, experiment: changes, summary, view, pinned } = validate(payloadSchema, payload, 'its contents');
  const fields = Object.entries({ ...(preset !== undefined && presetExperiment(preset)), ...changes });
  const experiment = parseExperiment(Object.fromEntries(fields.filter(([, value]) => value !== null)));
  const { schema, unpack: toRows } = formatOf(experiment);
  return {
    experiment,
    ...(summary && { summary: validate(schema, toRows(summary), 'summary') }),
    ...(preset !== undefined && { preset }),
    ...(view && { view }),
    ...(mayPin && pinned !== undefined && { pinned: fromPayload(pinned, false) }),
  };
}

/** A link that opens an experiment, and a result of it if one is given, on the page at `page`. */
export async function createLink(shared: Shared, page: string = DEFAULT_PAGE): Promise<string> {
  const json = new Blob([JSON.stringify(toPayload(shared))]);
  const requireAtMost = (count: number, limit: number, unit: string): void => {
    if (count > limit)
      throw new InputError(
        `This experiment is too large for a link: it has ${formatCount(count)} ${unit}, and the limit is ${formatCount(limit)}. Share the result as a file.`,
      );
  };
  requireAtMost(json.size, LIMITS.linkBytes, 'bytes');
  const packed = new Uint8Array(
    await new Response(json.stream().pipeThrough(new CompressionStream('deflate'))).arrayBuffer(),
  );
  const base64 = toBase64(packed);
  requireAtMost(base64.length, LIMITS.linkCharacters, 'characters');
  return `${page.split('#')[0]}#v${FORMAT_VERSION}.${base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')}`;
}

async function unpack(text: string): Promise<unknown> {
  const packed = fromBase64(text.replaceAll('-', '+').replaceAll('_', '/'));
  return JSON.parse(await (await decompress(packed, 'deflate', LIMITS.linkBytes, 'The link')).text());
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
    return fromPayload(unpacked);
  } catch (error) {
    throw new InputError(`The link cannot be opened. ${messageOf(error)}`);
  }
}
