import { randomUUID } from 'node:crypto';
import { access, constants, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { InputError, messageOf } from '../errors.ts';

const SYSTEM_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is not a folder',
  EACCES: 'permission denied',
};

function reasonOf(error: unknown): string {
  return SYSTEM_ERRORS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
}

export async function readText(path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${reasonOf(error)}.`);
  }
}

/** JSON.parse does not always say where it stopped. */
function describeJsonFault(text: string): string | undefined {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  if (errors.length === 0) return undefined;
  const { offset, length, error } = errors[0];
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const problem = printParseErrorCode(error).replace(/(?<=.)[A-Z]/g, ' $&');
  const found = length > 0 ? ` at ${JSON.stringify(text.slice(offset, offset + Math.min(length, 24)))}` : '';
  return `line ${lines.length}, column ${lines[lines.length - 1].length + 1}: ${problem.toLowerCase()}${found}`;
}

export async function readJson(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${path} is not valid UTF-8 JSON: ${describeJsonFault(text) ?? messageOf(error)}.`);
  }
}

/** Finds out before a long run, and not after it, that its result could not be saved. */
export async function requireWritable(path: string): Promise<void> {
  try {
    await access(dirname(path), constants.W_OK);
  } catch (error) {
    throw new InputError(`Cannot write ${path}: ${reasonOf(error)}.`);
  }
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw new InputError(`Cannot write ${path}: it is not a plain file.`);
}

/** A reader sees the old file or the new one, and never part of it. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(temporary, text);
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}
