import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { BUILT_IN_IMAGES } from '../data/images.ts';
import { FILE_FIELDS, readVariables } from '../data/read.ts';
import { InputError, isRecord, located, suggest } from '../errors.ts';
import { checkpointsSchema } from '../experiment/checkpoint.ts';
import { parseEvaluationCase, parseExperiment } from '../experiment/schema.ts';
import type { EvaluationCase } from '../experiment/types.ts';
import { validate } from '../experiment/validate.ts';
import { PRESETS, presetExperiment } from '../presets/index.ts';
import { openLink, type Shared } from '../sharing/link.ts';
import { readResult } from '../sharing/stored.ts';
import type { CheckpointRow } from '../studies/train/tables.ts';
import { readJson, readText } from './files.ts';

/** Puts the name of a file or a case in front of any fault that `work` finds in the input. */
export async function within<Found>(where: string | undefined, work: () => Found | Promise<Found>): Promise<Found> {
  try {
    return await work();
  } catch (error) {
    throw where ? located(where, error) : error;
  }
}

/** Replaces each path in an experiment or a case with what the file holds. Paths are relative to `file`. */
export async function inlineFiles(input: unknown, file: string): Promise<unknown> {
  if (!isRecord(input)) return input;
  const beside = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  const inlined = { ...input };
  if (isRecord(input.model) && typeof input.model.file === 'string') {
    const { file: path, ...rest } = input.model;
    if ('source' in rest) throw new InputError('model: give "source" or "file", not both.');
    inlined.model = { ...rest, source: await readText(beside(path)) };
  }
  const source = isRecord(inlined.model) && typeof inlined.model.source === 'string' ? inlined.model.source : '';
  for (const field of FILE_FIELDS) {
    const paths: unknown[] = [input[field]].flat();
    if (paths.length === 0 || !paths.every((path) => typeof path === 'string')) continue;
    const files = await Promise.all(paths.map(async (name) => ({ name, text: await readText(beside(name)) })));
    inlined[field] = readVariables(source, files, field);
  }
  return inlined;
}

/** Reads an experiment file, a result file, a link or a preset's id. `file` is set when it was a file. */
export async function loadExperiment(
  name: string,
): Promise<
  Shared & { readonly file?: string; readonly imagesPath?: string; readonly checkpoints?: readonly CheckpointRow[] }
> {
  const ids = PRESETS.map(({ id }) => id);
  if (ids.includes(name)) return { experiment: presetExperiment(name) };
  if (!existsSync(name)) {
    if (/^https?:|#|^v\d+\.[\w-]{16}/.test(name)) return openLink(name);
    if (!/[./\\]/.test(name)) throw new InputError(`There is no file or preset "${name}".${suggest(name, ids)}`);
  }
  const json = await readJson(name);
  return within(name, async () => {
    if (!isRecord(json) || !('experiment' in json)) {
      const experiment = parseExperiment(await inlineFiles(json, name));
      if (experiment.study !== 'vae' || experiment.images === BUILT_IN_IMAGES) return { file: name, experiment };
      return {
        file: name,
        experiment: { ...experiment, images: basename(experiment.images) },
        imagesPath: resolve(dirname(name), experiment.images),
      };
    }
    const stored = readResult(json);
    return {
      file: name,
      ...stored,
      ...(stored.experiment.study === 'train' && validate(checkpointsSchema, json, 'result')),
    };
  });
}

/** The cases in a file, each with how to name it in a message. */
export async function loadCases(file: string): Promise<{ isList: boolean; cases: [where: string, EvaluationCase][] }> {
  const json = await readJson(file);
  const isList = Array.isArray(json);
  const cases: [string, EvaluationCase][] = [];
  for (const [place, entry] of (isList ? json : [json]).entries()) {
    const where = isList ? `${file}, case ${place + 1}` : file;
    cases.push([where, await within(where, async () => parseEvaluationCase(await inlineFiles(entry, file)))]);
  }
  return { isList, cases };
}
