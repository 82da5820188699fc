import type { Graph } from './graph.ts';
import { type Index, type Input, isConstant, type Node, postOrder, Source, type Table, type Write } from './node.ts';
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

/** One backward pass. It differentiates the nodes that are `inside`, and leaves the inboxes of their other arguments. */
class Sweep implements Derivatives {
  readonly inputs = new Map<Input, Write[]>();
  readonly stopped: Adjoint[] = [];
  private readonly boundary: [Node, Inbox][] = [];
  private readonly inboxes = new Map<Node, Map<string, Inbox>>();

  constructor(
    private readonly g: Graph,
    seeds: readonly Adjoint[],
    private readonly sources: number,
    stopAt: (node: Node, loops: readonly Index[]) => boolean = () => false,
    isInside: (node: Node) => boolean = () => true,
  ) {
    for (const { node, loops, value } of seeds) this.send(node, loops, value);
    const roots = seeds.map((seed) => seed.node);
    for (const node of postOrder(roots, (own) => this.isActive(own) && isInside(own)).reverse()) {
      for (const inbox of this.inboxes.get(node)?.values() ?? []) {
        const { loops, terms, writes } = inbox;
        if (!isInside(node)) this.boundary.push([node, inbox]);
        else if (node.kind === 'input') this.inputs.set(node, writes);
        else if (node.kind === 'table') this.throughTable(node, loops, g.table(node.size, writes));
        else if (stopAt(node, loops)) this.stopped.push({ node, loops, value: g.total(terms) });
        else this.sendToArguments(node, loops, g.total(terms));
      }
    }
  }

  private isActive(node: Node): boolean {
    return (node.sources & this.sources) !== 0 && !node.integer;
  }

  /** The node's inbox, and the inner loops that the node does not depend on. */
  private inboxOf(node: Node, nest: readonly Index[]): [Inbox, Index[]] {
    const depth = nest.findLastIndex((index) => node.free.includes(index)) + 1;
    const loops = nest.slice(0, depth);
    const key = loops.map((index) => index.id).join();
    const byNest = this.inboxes.get(node) ?? new Map<string, Inbox>();
    const inbox = byNest.get(key) ?? { loops, terms: [], writes: [] };
    this.inboxes.set(node, byNest.set(key, inbox));
    return [inbox, nest.slice(depth)];
  }

  private send(node: Node, nest: readonly Index[], value: Node | undefined): void {
    if (!value || !this.isActive(node) || isConstant(value, 0)) return;
    const [inbox, inner] = this.inboxOf(node, nest);
    inbox.terms.push(inner.reduceRight((term, index) => this.g.loopSum(index, term), value));
  }

  private sendWrite(array: Node, nest: readonly Index[], write: Write): void {
    if (!this.isActive(array)) return;
    const [inbox, inner] = this.inboxOf(array, nest);
    inbox.writes.push({ ...write, loops: [...inner, ...write.loops] });
  }

  private sendToArguments(node: Node, loops: readonly Index[], value: Node): void {
    if (node.kind === 'sum') this.send(node.args[0], [...loops, node.index], value);
    if (node.kind === 'load') this.sendWrite(node.args[0], loops, { loops: [], at: node.args[1], value });
    if (node.kind === 'operation') {
      const shares = OPERATIONS[node.name].pullBack?.(this.g, value, node.args, node) ?? [];
      for (const [place, share] of shares.entries()) this.send(node.args[place], loops, share);
    }
  }

  private throughTable(table: Table, nest: readonly Index[], adjoints: Node): void {
    if (table.step) this.throughRecurrence(table, table.step, nest, adjoints);
    else
      for (const { loops, at, value } of table.writes) this.send(value, [...nest, ...loops], this.g.load(adjoints, at));
  }

  /** What later rows send back to earlier ones is a second recurrence, which runs the other way. */
  private throughRecurrence(table: Table, step: Index, nest: readonly Index[], adjoints: Node): void {
    const { g } = this;
    const earlier = g.earlier(step);
    const fromLater = g.input(0, Source.noise);
    const seeds = table.writes.map(({ loops, at, value }) => ({
      node: value,
      loops,
      value: g.add(g.load(adjoints, at), g.load(fromLater, at)),
    }));
    const body = new Sweep(
      g,
      seeds,
      this.sources | earlier.sources,
      undefined,
      (node) => (node.sources & earlier.sources) !== 0,
    );
    const reading = (array: Node, nodes: readonly Node[]): Node[] =>
      g.rewrite(nodes, (node) => (node === fromLater ? array : undefined));

    const backward = new Map([[step, g.sub(step.extent - 1, step)]]);
    const writes = (body.inputs.get(earlier) ?? []).map(({ loops, at, value }): Write => {
      const [place, share] = reading(earlier, g.substitute(g.outside([at, value], step, table), backward));
      return { loops: [step, ...loops], at: place, value: share };
    });
    const sentBack = g.table(table.size, writes, false, step);

    const finished = (nodes: readonly Node[]): Node[] => reading(sentBack, g.outside(nodes, step, table));
    for (const [node, { loops, terms, writes: own }] of body.boundary) {
      if (terms.length > 0) this.send(node, [...nest, ...loops], finished([g.total(terms)])[0]);
      for (const write of own) {
        const [at, value] = finished([write.at, write.value]);
        this.sendWrite(node, [...nest, ...loops], { ...write, at, value });
      }
    }
  }
}

/**
 * Reverse-mode differentiation with respect to the inputs whose sources overlap `sources`.
 * The derivative of a sum is a sum over the same index, so forward and backward code later fuse into one loop.
 */
export function reverse(
  g: Graph,
  seeds: readonly Adjoint[],
  sources: number,
  stopAt?: (node: Node, loops: readonly Index[]) => boolean,
): Derivatives {
  return new Sweep(g, seeds, sources, stopAt);
}
