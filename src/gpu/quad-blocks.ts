// Sums over rows of data, for SwiftShader. It runs four threads as one, and a load costs it about as much as 25
// multiplications, even where all four want the same number. So each thread of a quad loads one of four rows, and
// gets the other three from its neighbours.

import { type Index, isNoisy, type Node, Source } from '../ir/node.ts';
import { OPERATIONS } from '../ir/operations.ts';
import { type Blocks, printCall, type Surroundings } from '../ir/print.ts';
import { definedNodes, type Statement } from '../ir/schedule.ts';
import { range } from '../math/arrays.ts';
import { QUAD } from './profile.ts';

/** For a module that has such a block. Its threads must come in whole quads, and take every branch together. */
export const QUAD_DIRECTIVES = 'enable subgroups;\ndiagnostic(off, subgroup_uniformity);';

/** The n-th brings a value from the thread whose place in the quad is this one's, xor n + 1. */
const SWAPS = ['quadSwapX', 'quadSwapY', 'quadSwapDiagonal'];
/** Where rows are left over, for a second loop. */
const FEWEST_ROWS = 16;
/** A block has sixteen copies of its arithmetic, and they take time to compile. */
const MOST_STATEMENTS = 320;
/** WGSL lets a compiler refuse expressions that are nested much deeper. */
const DEEPEST_EXPRESSION = 32;

type Store = Extract<Statement, { kind: 'store' }>;

function isArithmetic(node: Node): boolean {
  return node.kind === 'operation' && isNoisy(node) && !node.integer && /^\W$/.test(OPERATIONS[node.name].wgsl);
}

/** Whether every thread finds the same value in the same row. */
function isShared(node: Node): boolean {
  return node.kind === 'load' && node.sources === Source.data;
}

/** Arithmetic that only other arithmetic or a sum uses, and only once, with how deep it goes. */
function inlinedIn(nodes: readonly Node[], stores: readonly Store[]): Map<Node, number> {
  const uses = new Map<Node, number>();
  const use = (node: Node, count: number): unknown => uses.set(node, (uses.get(node) ?? 0) + count);
  for (const node of nodes) for (const arg of node.args) use(arg, isArithmetic(node) ? 1 : Infinity);
  for (const { value } of stores) use(value, 1);
  const depths = new Map<Node, number>();
  for (const node of nodes.filter((own) => isArithmetic(own) && uses.get(own) === 1)) {
    const depth = 1 + Math.max(...node.args.map((arg) => depths.get(arg) ?? 0));
    if (depth < DEEPEST_EXPRESSION) depths.set(node, depth);
  }
  return depths;
}

function printBlock(index: Index, body: readonly Statement[], lanes: number, around: Surroundings): string[] {
  const nodes = definedNodes(body);
  const stores = body.filter((statement) => statement.kind === 'store');
  const isOwn = new Set([index, ...nodes]);
  const inlined = inlinedIn(nodes, stores);
  const nameIn = (copy: number, node: Node): string => around.name(node) + (isOwn.has(node) ? `_${copy}` : '');
  const eachLane = (text: (lane: string) => string): string =>
    lanes === 1 ? text('') : `Real(${['.x', '.y', '.z', '.w'].map(text).join(', ')})`;

  // SwiftShader has about two registers to spare. A lane's arithmetic fits in them if it is done in one go, with the
  // longer operand first.
  function arithmetic(copy: number, node: Node, lane: string): string {
    const code = node.kind === 'operation' ? OPERATIONS[node.name].wgsl : '';
    const depthOf = (arg: Node): number => inlined.get(arg) ?? 0;
    const args = '+*'.includes(code) ? node.args.toSorted((a, b) => depthOf(b) - depthOf(a)) : node.args;
    return printCall(
      code,
      args.map((arg) => operand(copy, arg, lane)),
    );
  }
  function operand(copy: number, node: Node, lane: string): string {
    return inlined.has(node) ? `(${arithmetic(copy, node, lane)})` : nameIn(copy, node) + lane;
  }
  function value(copy: number, node: Node): string {
    if (node === index) return `${around.name(index)} + i32((thread_in_slice & 3u) ^ ${copy}u)`;
    if (isArithmetic(node)) return eachLane((lane) => arithmetic(copy, node, lane));
    if (copy > 0 && isShared(node)) return `Real(${SWAPS[copy - 1]}(vec4f(${nameIn(0, node)}).x))`;
    return around.expression(node, (arg) => nameIn(copy, arg));
  }

  const named = [...isOwn].filter((node) => !inlined.has(node));
  return [
    ...range(QUAD).flatMap((copy) => named.map((node) => `let ${nameIn(copy, node)} = ${value(copy, node)};`)),
    // Each thread meets the rows in another order. Added in pairs they give the same bits in any of those orders, so
    // a result does not depend on a thread's place.
    ...stores.map(({ target, value: term }) => {
      const total = around.total(target);
      const added = (lane: string): string => {
        const [a, b, c, d] = range(QUAD).map((copy) => operand(copy, term, lane));
        return `((${a} + ${b}) + (${c} + ${d})) + ${total}${lane}`;
      };
      return `${total} = ${eachLane(added)};`;
    }),
  ];
}

/** Nothing, unless the loop is an innermost one that reads data and only adds to sums. */
export function quadBlocks(index: Index, body: readonly Statement[], lanes: number): Blocks | undefined {
  const isPlain = (statement: Statement): boolean =>
    statement.kind === 'define' || (statement.kind === 'store' && statement.target.kind === 'sum');
  const suits =
    index.extent >= (index.extent % QUAD === 0 ? 2 * QUAD : FEWEST_ROWS) &&
    body.length <= MOST_STATEMENTS &&
    body.every(isPlain) &&
    definedNodes(body).some(isShared);
  return suits ? { size: QUAD, print: (around) => printBlock(index, body, lanes, around) } : undefined;
}
