// A program is a graph of pure scalar expressions. A node that mentions loop indices stands for one value at each of
// their positions. A loop's level is always above the level of every index that is free in the loop as a whole, so no
// pass has to rename an index, and equal loops are the same node.

import { product } from '../math/arrays.ts';
import type { OperationName } from './operations.ts';

/** What a value is computed from, as bits. */
export const Source = {
  data: 0,
  noise: 1,
  example: 2,
  /** φ, where it shapes a draw. */
  path: 4,
  /** φ, where it appears in log q. */
  score: 8,
  theta: 16,
} as const;

export const LEARNED = Source.path | Source.score | Source.theta;

/** The bits above those mark what reads a recurrence's own earlier rows, with one for each level of loop. */
export const FIRST_CARRIED = 32;
export const CARRIED_LEVELS = 25;

interface Common {
  /** Grows in order of creation, so arguments have smaller ids than their users. */
  readonly id: number;
  readonly args: readonly Node[];
  /** The indices that the value depends on, outermost first. */
  readonly free: readonly Index[];
  readonly sources: number;
  readonly integer: boolean;
}

export interface Constant extends Common {
  readonly kind: 'constant';
  readonly value: number;
}

/** Counts from 0 up to `extent`. */
export interface Index extends Common {
  readonly kind: 'index';
  readonly level: number;
  readonly extent: number;
}

/** An array that is supplied when the program runs, or that stands for a recurrence inside its own writes. */
export interface Input extends Common {
  readonly kind: 'input';
  readonly size: number;
}

export interface Operation extends Common {
  readonly kind: 'operation';
  readonly name: OperationName;
}

/** Element `args[1]` of the array `args[0]`. */
export interface Load extends Common {
  readonly kind: 'load';
}

/** The sum of `args[0]` over `index`. */
export interface Sum extends Common {
  readonly kind: 'sum';
  readonly index: Index;
}

/** Adds `value` to element `at`, for each position of `loops`. */
export interface Write {
  readonly loops: readonly Index[];
  readonly at: Node;
  readonly value: Node;
}

/** An array that is the sum of its writes. */
export interface Table extends Common {
  readonly kind: 'table';
  readonly size: number;
  readonly writes: readonly Write[];
  /** Every element is written exactly once, in order: by one loop, or by one write for each element. */
  readonly dense: boolean;
  /** Set for a recurrence: every write is under this loop, which runs in order and may read what it has written. */
  readonly step?: Index;
}

export type Node = Constant | Index | Input | Operation | Load | Sum | Table;
export type ArrayNode = Input | Table;

export function isArray(node: Node): node is ArrayNode {
  return node.kind === 'input' || node.kind === 'table';
}

/** Part of a recurrence counts as noisy, because it cannot be moved out of its loop either. */
export function isNoisy(node: Node): boolean {
  return (node.sources & Source.noise) !== 0 || node.sources >= FIRST_CARRIED;
}

export function isConstant(node: Node, value: number): boolean {
  return node.kind === 'constant' && node.value === value;
}

export function isOperation(node: Node, name: OperationName): boolean {
  return node.kind === 'operation' && node.name === name;
}

/** Whether a node only adds or subtracts its arguments, and so is linear in all of them. */
export function isAdditive(node: Node): boolean {
  return node.kind === 'operation' && ['add', 'addOrCancel', 'subtract', 'negate'].includes(node.name);
}

export function positions(loops: readonly Index[]): number {
  return product(loops.map((index) => index.extent));
}

/** The nodes under `roots`, arguments first. The walk stops below any node that `descend` turns down. */
export function postOrder(roots: readonly Node[], descend: (node: Node) => boolean = () => true): Node[] {
  const order: Node[] = [];
  const seen = new Set<Node>();
  const stack: { node: Node; finished: boolean }[] = roots.map((node) => ({ node, finished: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { node, finished } = top;
    if (finished) order.push(node);
    if (seen.has(node)) continue;
    seen.add(node);
    stack.push({ node, finished: true });
    if (!descend(node)) continue;
    for (const arg of node.args.toReversed()) stack.push({ node: arg, finished: false });
  }
  return order;
}

/** For each node, the size of the largest input beneath it that `counts`. */
export function largestInputs(roots: readonly Node[], counts: (input: Input) => boolean): Map<Node, number> {
  const largest = new Map<Node, number>();
  for (const node of postOrder(roots)) {
    const own = node.kind === 'input' && counts(node) ? node.size : 0;
    largest.set(
      node,
      node.args.reduce((most, arg) => Math.max(most, largest.get(arg) ?? 0), own),
    );
  }
  return largest;
}
