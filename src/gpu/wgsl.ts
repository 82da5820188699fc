import { DeviceLimitError } from '../errors.ts';
import type { Constant, Node } from '../ir/node.ts';
import { OPERATIONS } from '../ir/operations.ts';
import { type Dialect, print, printCall } from '../ir/print.ts';
import { layOutTables, type Statement } from '../ir/schedule.ts';

export interface Generated {
  readonly code: string;
  /** The `Real` values of scratch memory that each thread needs. */
  readonly scratch: number;
}

/** How to write an element of an input. */
export type Access = (at: Node, atText: string) => string;

/** An index that is known to be a constant. */
export function known(at: Node): number {
  return (at as Constant).value;
}

/** A constant that its type cannot hold would stop the shader from compiling. */
function literal({ value, integer }: Constant): string {
  if (integer) {
    if (value === (value | 0)) return `i32(${value})`;
    throw new DeviceLimitError(`This program works out the int ${value}, and a shader's ints have only 32 bits.`);
  }
  if (Math.abs(value) < 3.4e38) return `Real(${value.toExponential()})`;
  return `Real(${value < 0 ? '-' : ''}BEYOND_RANGE)`;
}

/** Prints a routine's body. Its tables go into scratch memory, after what is already used. */
export function printWgsl(
  statements: readonly Statement[],
  inputs: ReadonlyMap<Node, Access>,
  scratchUsed = 0,
): Generated {
  const { starts, end } = layOutTables(statements, scratchUsed);
  const dialect: Dialect = {
    constant: literal,
    operation: ({ name }, args) => printCall(OPERATIONS[name].wgsl, args),
    element: (array, at, atText) =>
      inputs.get(array)?.(at, atText) ?? `scratch[scratch_at(${starts.get(array)} + ${atText})]`,
    value: (name, text) => `let ${name} = ${text};`,
    total: (name) => `var ${name} = Real(0.0);`,
    loop: (name, from, to, step) => `for (var ${name} = ${from}; ${name} < ${to}; ${name} += ${step})`,
    longestSerialSum: 1_024,
  };
  return { code: print(statements, dialect), scratch: end };
}

export function constants(values: Readonly<Record<string, number | boolean>>): string {
  return Object.entries(values)
    .map(([name, value]) => `const ${name} = ${value}${typeof value === 'number' ? 'u' : ''};`)
    .join('\n');
}

export function define(signature: string, body: readonly string[]): string {
  return [`fn ${signature} {`, ...body.map((line) => (line.startsWith(' ') ? line : `  ${line}`)), '}'].join('\n');
}
