import { clamp } from '../math/arrays.ts';

/** A pick that is one of the options, or else the first of them. */
export function among<Option>(options: readonly Option[], picked: unknown): Option {
  return options.find((option) => option === picked) ?? options[0];
}

/** A pick as a whole number from 0 to `most`. */
export function upTo(most: number, picked: unknown, otherwise: number): number {
  return clamp(Number.isInteger(picked) ? (picked as number) : otherwise, 0, most);
}
