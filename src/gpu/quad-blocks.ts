// Sums over rows of data, for SwiftShader. It runs four threads as one, and a load costs it about as much as 25
// multiplications, even where all four want the same number. So each thread of a quad loads one of four rows, and
// gets the other three from its neighbours.

import functions from '../../shaders/lib/functions.wgsl?raw';
import special from '../../shaders/lib/special.wgsl?raw';
import { type Index, isNoisy, type Node, type Operation, Source } from '../ir/node.ts';
import { OPERATIONS } from '../ir/operations.ts';
import { type Blocks, printCall, type Surroundings } from '../ir/print.ts';
import { definedNodes, type Statement } from '../ir/schedule.ts';
import { range } from '../math/arrays.ts';
import { QUAD } from './profile.ts';

const LIBRARY = `${functions}\n${special}`.replace(/^const .*$/gm, '');
const LIBRARY_NAMES = new RegExp(
  `\\b(${[...LIBRARY.matchAll(/^fn (\w+)/gm)].map(([, name]) => name).join('|')})\\(`,
  'g',
);

/** Code that works on all lanes, turned to work on one. */
function forOneLane(code: string): string {
  return code
    .replace(LIBRARY_NAMES, 'one_$1(')
    .replace(/\bReal\b/g, 'f32')
    .replace(/\bBits\b/g, 'u32');
}

/** For the start of a module that has such a block. Its threads must come in whole quads, and keep together. */
export const QUAD_PRELUDE = `enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n${forOneLane(LIBRARY)}`;

/** The n-th brings a value from the thread whose place in the quad is this one's, xor n + 1. */
const SWAPS = ['quadSwapX', 'quadSwapY', 'quadSwapDiagonal'];
/** Where rows are left over, for a second loop. */
const FEWEST_ROWS = 16;
/** A block has sixteen copies of its arithmetic, and they take time to compile. */
const MOST_STATEMENTS = 320;
/** WGSL lets a compiler refuse expressions that are nested much deeper. */
const DEEPEST_EXPRESSION = 32;

type Store = Extract<Statement, { kind: 'store' }>;

/** Whether each lane works a node out for itself. */
function isPerLane(node: Node): boolean {
  return node.kind === 'operation' && isNoisy(node) && [node, ...node.args].every(({ integer }) => !integer);
}

function isOperator(node: Node): boolean {
  return node.kind === 'operation' && /^\W/.test(OPERATIONS[node.name].wgsl);
}

/** Whether every thread finds the same value in the same row. */
function isShared(node: Node): boolean {
  return node.kind === 'load' && node.sources === Source.data;
}

/** How often each node is used in the body. */
function usesIn(nodes: readonly Node[], stores: readonly Store[]): Map<Node, number> {
  const uses = new Map<Node, number>();
  const use = (node: Node, count: number): unknown => uses.set(node, (uses.get(node) ?? 0) + count);
  for (const node of nodes) for (const arg of node.args) use(arg, isPerLane(node) ? 1 : 2);
  for (const { value } of stores) use(value, 1);
  return uses;
}

/** The operators that need no name, because one expression uses them once, with how deep each goes. */
function inlinedIn(nodes: readonly Node[], uses: ReadonlyMap<Node, number>): Map<Node, number> {
  const depths = new Map<Node, number>();
  for (const node of nodes.filter((own) => isPerLane(own) && isOperator(own) && uses.get(own) === 1)) {
    const depth = 1 + Math.max(...node.args.map((arg) => depths.get(arg) ?? 0));
    if (depth < DEEPEST_EXPRESSION) depths.set(node, depth);
  }
  return depths;
}

// SwiftShader has about two registers to spare. A lane's arithmetic fits in them if it is done in one go, with the
// longer or the busier operand first. A function is one long chain of waits, so the four rows' calls go side by side.
function printBlock(index: Index, body: readonly Statement[], laneCount: number, around: Surroundings): string[] {
  const nodes = definedNodes(body);
  const stores = body.filter((statement) => statement.kind === 'store');
  const isOwn = new Set([index, ...nodes]);
  const uses = usesIn(nodes, stores);
  const inlined = inlinedIn(nodes, uses);
  const lanes = range(laneCount);
  const laneOf = (text: string, lane: number): string => (laneCount === 1 ? text : `${text}.${'xyzw'[lane]}`);
  const wholeName = (node: Node, copy: number): string => around.name(node) + (isOwn.has(node) ? `_${copy}` : '');
  const hasLaneNames = (node: Node): boolean => laneCount > 1 && isOwn.has(node) && isPerLane(node);

  function operand(node: Node, copy: number, lane: number): string {
    if (inlined.has(node)) return `(${operation(node as Operation, copy, lane)})`;
    return hasLaneNames(node) ? `${wholeName(node, copy)}_${lane}` : laneOf(wholeName(node, copy), lane);
  }
  function operation({ name, args }: Operation, copy: number, lane: number): string {
    const byRank = (a: Node, b: Node): number =>
      (inlined.get(b) ?? 0) - (inlined.get(a) ?? 0) || (uses.get(b) ?? 0) - (uses.get(a) ?? 0);
    const ordered = name === 'add' || name === 'multiply' ? args.toSorted(byRank) : args;
    const code = OPERATIONS[name].wgsl;
    return printCall(
      forOneLane(`${code}(`).slice(0, -1),
      ordered.map((arg) => operand(arg, copy, lane)),
    );
  }
  function whole(node: Node, copy: number): string {
    if (node === index) return `${around.name(index)} + i32((thread_in_slice & 3u) ^ ${copy}u)`;
    if (copy > 0 && isShared(node)) return `Real(${SWAPS[copy - 1]}(${laneOf(wholeName(node, 0), 0)}))`;
    return around.expression(node, (arg) => wholeName(arg, copy));
  }
  function define(node: Node, copy: number, lane: number): string[] {
    if (inlined.has(node)) return [];
    if (isPerLane(node)) return [`let ${operand(node, copy, lane)} = ${operation(node as Operation, copy, lane)};`];
    return lane === 0 ? [`let ${wholeName(node, copy)} = ${whole(node, copy)};`] : [];
  }
  // Each thread meets the rows in another order. Added in pairs they give the same bits in any of those orders, so a
  // result does not depend on a thread's place.
  function add({ target, value }: Store, lane: number): string {
    const [a, b, c, d] = range(QUAD).map((copy) => operand(value, copy, lane));
    return `((${a} + ${b}) + (${c} + ${d})) + ${laneOf(around.total(target), lane)}`;
  }

  const newTotal = ({ target }: Store, lane: number): string => `${around.name(target)}_${lane}`;

  return [
    ...lanes.flatMap((lane) => [
      ...[...isOwn].flatMap((node) => range(QUAD).flatMap((copy) => define(node, copy, lane))),
      ...stores.map((store) => `let ${newTotal(store, lane)} = ${add(store, lane)};`),
    ]),
    ...stores.map((store) => `${around.total(store.target)} = Real(${lanes.map((lane) => newTotal(store, lane))});`),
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
