import { access, constants, readFile, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { BinaryFile } from '../data/bytes.ts';
import { parseJson } from '../data/json.ts';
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

export async function readBinary(path: string): Promise<BinaryFile> {
  try {
    return { name: basename(path), bytes: new Uint8Array(await readFile(path)) };
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${reasonOf(error)}.`);
  }
}

export async function readText(path: string): Promise<string> {
  return new TextDecoder().decode((await readBinary(path)).bytes);
}

export async function readJson(path: string): Promise<unknown> {
  return parseJson({ name: path, text: await readText(path) });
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
export function writeAtomically(path: string, contents: string | Uint8Array): Promise<void> {
  return writeFileAtomic(path, Buffer.from(contents));
}
