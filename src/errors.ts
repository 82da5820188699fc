import { closest, distance } from 'fastest-levenshtein';

/**
 * A fault in what the user gave: a program, an experiment, data or a link. The message names the place and the
 * cause.
 */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** A sentence that offers the nearest known name, or lists them all when none is near. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return '';
  const wanted = name.slice(0, 64).toLowerCase();
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const nearest = closest(wanted, lowered);
  if (distance(wanted, nearest) <= Math.max(1, wanted.length / 2.5)) {
    return ` Did you mean "${known[lowered.indexOf(nearest)]}"?`;
  }
  return known.length <= 24 ? ` Choose from: ${known.join(', ')}.` : '';
}

/** Looks a user's word up in a table, without finding what every object inherits, such as `constructor`. */
export function lookUp<Entry>(table: Readonly<Record<string, Entry>>, name: string): Entry | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Puts a place in front of a fault in the input. Any other error is returned as it is. */
export function located(where: string, error: unknown): unknown {
  return error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The input is sound, but past what a GPU can take. The CPU backend can still run it. */
export class DeviceLimitError extends InputError {}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
