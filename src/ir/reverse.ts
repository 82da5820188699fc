import type { Graph } from './graph.ts';
import { type Index, type Input, isArray, isConstant, type Node, postOrder, type Write } from './node.ts';
import { OPERATIONS } from './operations.ts';

/** The derivative of the result in `node`, at each position of the loops in which `node` is used. */
export interface Adjoint {
  readonly node: Node;
  readonly loops: readonly Index[];
  readonly value: Node;
}

export interface Derivatives {
  /** The gradient in each input that was reached, as a sum of writes. */
  readonly inputs: ReadonlyMap<Input, readonly Write[]>;
  /** The adjoints at which the pass was told to stop. They can seed a later pass. */
  readonly stopped: readonly Adjoint[];
}

/** What the uses of a node inside one nest of loops have sent back: terms for a scalar, writes for an array. */
interface Inbox {
  readonly loops: readonly Index[];
  readonly terms: Node[];
  readonly writes: Write[];
}

/**
 * Reverse-mode differentiation with respect to the inputs whose sources overlap `sources`.
 * The derivative of a sum is a sum over the same index, so forward and backward code later fuse into one loop.
 */
export function reverse(
  g: Graph,
  seeds: readonly Adjoint[],
  sources: number,
  stopAt: (node: Node, loops: readonly Index[]) => boolean = () => false,
): Derivatives {
  const isActive = (node: Node): boolean => (node.sources & sources) !== 0 && !node.integer;
  const inboxes = new Map<Node, Map<string, Inbox>>();

  /** The node's inbox, and the inner loops that the node does not depend on. */
  function inboxOf(node: Node, nest: readonly Index[]): [Inbox, Index[]] {
    const depth = nest.findLastIndex((index) => node.free.includes(index)) + 1;
    const loops = nest.slice(0, depth);
    const key = loops.map((index) => index.id).join();
    const byNest = inboxes.get(node) ?? new Map<string, Inbox>();
    const inbox = byNest.get(key) ?? { loops, terms: [], writes: [] };
    inboxes.set(node, byNest.set(key, inbox));
    return [inbox, nest.slice(depth)];
  }

  function send(node: Node, nest: readonly Index[], value: Node | undefined): void {
    if (!value || !isActive(node) || isConstant(value, 0)) return;
    const [inbox, inner] = inboxOf(node, nest);
    inbox.terms.push(inner.reduceRight((term, index) => g.loopSum(index, term), value));
  }

  function sendToArguments(node: Node, loops: readonly Index[], value: Node): void {
    if (node.kind === 'sum') send(node.args[0], [...loops, node.index], value);
    if (node.kind === 'load') {
      const [inbox, inner] = inboxOf(node.args[0], loops);
      inbox.writes.push({ loops: inner, at: node.args[1], value });
    }
    if (node.kind === 'operation') {
      const shares = OPERATIONS[node.name].pullBack?.(g, value, node.args, node) ?? [];
      for (const [place, share] of shares.entries()) send(node.args[place], loops, share);
    }
  }

  for (const { node, loops, value } of seeds) send(node, loops, value);
  const inputs = new Map<Input, Write[]>();
  const stopped: Adjoint[] = [];
  const roots = seeds.map((seed) => seed.node);
  for (const node of postOrder(roots, isActive).reverse()) {
    for (const { loops, terms, writes } of inboxes.get(node)?.values() ?? []) {
      if (node.kind === 'input') inputs.set(node, writes);
      if (node.kind === 'table') {
        const adjoints = g.table(node.size, writes);
        for (const write of node.writes) send(write.value, [...loops, ...write.loops], g.load(adjoints, write.at));
      }
      if (isArray(node)) continue;
      if (stopAt(node, loops)) stopped.push({ node, loops, value: g.total(terms) });
      else sendToArguments(node, loops, g.total(terms));
    }
  }
  return { inputs, stopped };
}
