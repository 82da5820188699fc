import { DeviceLimitError } from '../errors.ts';
import { type Constant, isNoisy, type Node } from '../ir/node.ts';
import { OPERATIONS } from '../ir/operations.ts';
import { type Dialect, print, printCall } from '../ir/print.ts';
import { definedNodes, layOutTables, type Statement } from '../ir/schedule.ts';
import type { Profile } from './profile.ts';
import { quadBlocks } from './quad-blocks.ts';

export interface Generated {
  readonly code: string;
  /** The `Real` values of scratch memory that each thread needs. */
  readonly scratch: number;
  /** Whether threads swap values in fours. */
  readonly hasQuads?: boolean;
}

/** How to write an element of an input. */
export type Access = (at: Node, atText: string) => string;

/** Each lane is another copy of the code for the driver to compile. */
const MOST_STATEMENTS_IN_LANES = 1_500;

/** Lanes share their integers, so a sample that has integers of its own takes a thread to itself. */
export function lanesFor(routine: readonly Statement[], profile: Profile): number {
  const nodes = definedNodes(routine);
  return nodes.length > MOST_STATEMENTS_IN_LANES || nodes.some((node) => node.integer && isNoisy(node))
    ? 1
    : profile.lanes;
}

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

/**
 * Prints a routine's body. Its tables go into scratch memory, after what is already used. `profile` is for a kernel
 * that can run in whole quads.
 */
export function printWgsl(
  statements: readonly Statement[],
  inputs: ReadonlyMap<Node, Access>,
  scratchUsed = 0,
  profile?: Profile,
): Generated {
  const { starts, end } = layOutTables(statements, scratchUsed);
  const lanes = profile?.sharesLoads && lanesFor(statements, profile);
  let hasQuads = false;
  const dialect: Dialect = {
    constant: literal,
    operation: ({ name }, args) => printCall(OPERATIONS[name].wgsl, args),
    element: (array, at, atText) =>
      inputs.get(array)?.(at, atText) ?? `scratch[scratch_at(${starts.get(array)} + ${atText})]`,
    value: (name, text) => `let ${name} = ${text};`,
    total: (name) => `var ${name} = Real(0.0);`,
    loop: (name, from, to, step) => `for (var ${name} = ${from}; ${name} < ${to}; ${name} += ${step})`,
    longestSerialSum: 1_024,
    inBlocks(index, body) {
      const blocks = lanes ? quadBlocks(index, body, lanes) : undefined;
      hasQuads ||= blocks !== undefined;
      return blocks;
    },
  };
  return { code: print(statements, dialect), scratch: end, hasQuads };
}

export function constants(values: Readonly<Record<string, number | boolean>>): string {
  return Object.entries(values)
    .map(([name, value]) => `const ${name} = ${value}${typeof value === 'number' ? 'u' : ''};`)
    .join('\n');
}

export function define(signature: string, body: readonly string[]): string {
  return [`fn ${signature} {`, ...body.map((line) => (line.startsWith(' ') ? line : `  ${line}`)), '}'].join('\n');
}
