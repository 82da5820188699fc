import { InputError } from '../errors.ts';
import type { Type } from '../lang/value.ts';
import { product } from '../math/arrays.ts';

/** What an array of numbers has to be. */
export interface Expectation extends Type {
  readonly lower?: number;
  readonly upper?: number;
  /** Accepts longer arrays, and a number in place of an array. */
  readonly resizes?: boolean;
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (typeof value === 'string') return `the text ${JSON.stringify(value.slice(0, 40))}`;
  if (value === null || value === undefined) return 'a missing value';
  return typeof value === 'object' ? 'an object' : String(value);
}

export function faultIn(
  value: unknown,
  { element, lower = -Infinity, upper = Infinity }: Expectation,
): string | undefined {
  if (typeof value !== 'number' || !Number.isFinite(value))
    return `expected a finite number but found ${describe(value)}`;
  if (element === 'int' && value !== (value | 0)) return `expected an int but found ${value}`;
  if (value < lower) return `${value} is below the declared lower bound, ${lower}`;
  return value > upper ? `${value} is above the declared upper bound, ${upper}` : undefined;
}

function fits(value: unknown, length: number, resizes = false): boolean {
  if (!Array.isArray(value)) return resizes && typeof value === 'number';
  return resizes ? value.length >= length : value.length === length;
}

/** Checks nested arrays against a declaration and flattens them row by row. Messages count from 1, as Stan does. */
export function readNumbers(nested: unknown, expected: Expectation, name: string): Float64Array {
  const flat = new Float64Array(product(expected.shape));
  const path: number[] = [];
  let next = 0;
  const fail = (problem: string): never => {
    throw new InputError(`${name}${path.length > 0 ? `[${path.join(', ')}]` : ''}: ${problem}.`);
  };
  const read = (value: unknown): void => {
    const axis = path.length;
    if (axis === expected.shape.length) {
      const fault = faultIn(value, expected);
      flat[next++] = fault ? fail(fault) : (value as number);
    } else if (fits(value, expected.shape[axis], expected.resizes)) {
      for (let index = 0; index < expected.shape[axis]; index++) {
        path[axis] = index + 1;
        read(Array.isArray(value) ? value[index] : value);
      }
      path.length = axis;
    } else {
      fail(`expected an array of ${expected.shape[axis]} but found ${describe(value)}`);
    }
  };
  read(nested);
  return flat;
}
