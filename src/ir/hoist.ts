import type { Graph } from './graph.ts';
import {
  type Index,
  type Input,
  isArray,
  isNoisy,
  isOperation,
  largestInputs,
  type Node,
  positions,
  postOrder,
  Source,
  type Write,
} from './node.ts';

const F32_MAX = 3.4e38;

/** An array of values that are worked out before any noise is drawn, and the writes that fill it. */
export class Region {
  readonly input: Input;
  readonly writes: Write[] = [];
  size = 0;

  constructor(
    private readonly g: Graph,
    sources: number,
  ) {
    this.input = g.input(0, sources);
  }

  /** Stores `value` at each position of `loops`, and returns where the first one goes. */
  store(loops: readonly Index[], value: Node): number {
    const start = this.size;
    this.writes.push({ loops, at: this.g.add(this.g.position(loops), start), value });
    this.size += positions(loops);
    return start;
  }
}

/** Moves whatever does not depend on the noise out of the code that runs for each sample. */
export class Hoister {
  readonly shared: Region;
  readonly perExample: Region;
  private readonly starts = new Map<Node, number>();

  constructor(private readonly g: Graph) {
    this.shared = new Region(g, Source.data);
    this.perExample = new Region(g, Source.example);
  }

  /** The same values, computed from the noise and the two regions alone. */
  hoist(roots: readonly Node[]): Node[] {
    const { g } = this;
    const prepared = this.multiplyByReciprocals(roots);
    const largest = largestInputs(prepared, () => true);
    const readsFixedArray = (node: Node): boolean =>
      node.kind === 'load' && !isNoisy(node.args[0]) && node.args[0].free.length === 0;
    const movesWhole = (node: Node): boolean => {
      if (isNoisy(node) || node.integer || isArray(node)) return false;
      if (node.kind === 'constant') return !(Math.abs(node.value) < F32_MAX);
      // A value for each position of its loops must not take more room than what it is computed from.
      return node.free.length === 0 || (!readsFixedArray(node) && positions(node.free) <= (largest.get(node) ?? 0));
    };
    const isFixedArray = (node: Node): boolean => isArray(node) && !isNoisy(node) && node.free.length === 0;

    const rebuilt = new Map<Node, Node>();
    const newFor = (node: Node): Node => rebuilt.get(node) ?? node;
    for (const node of postOrder(prepared, (part) => !movesWhole(part) && !isFixedArray(part))) {
      if (movesWhole(node)) rebuilt.set(node, this.read(node, g.position(node.free)));
      else if (readsFixedArray(node)) rebuilt.set(node, this.read(node.args[0], newFor(node.args[1])));
      else if (!isFixedArray(node)) rebuilt.set(node, g.withArguments(node, node.args.map(newFor)));
    }
    return prepared.map(newFor);
  }

  private multiplyByReciprocals(roots: readonly Node[]): Node[] {
    const { g } = this;
    const rebuilt = new Map<Node, Node>();
    const newFor = (node: Node): Node => rebuilt.get(node) ?? node;
    for (const node of postOrder(roots, isNoisy).filter(isNoisy)) {
      const args = node.args.map(newFor);
      const hasFixedDivisor = isOperation(node, 'divide') && !isNoisy(args[1]);
      rebuilt.set(node, hasFixedDivisor ? g.mul(args[0], g.div(1, args[1])) : g.withArguments(node, args));
    }
    return roots.map(newFor);
  }

  private read(node: Node, at: Node): Node {
    const { g } = this;
    const region = node.sources & Source.example ? this.perExample : this.shared;
    const start = this.starts.get(node) ?? this.store(region, node);
    this.starts.set(node, start);
    return g.load(region.input, g.add(at, start));
  }

  private store(region: Region, node: Node): number {
    if (!isArray(node)) return region.store(node.free, node);
    const index = this.g.index(0, node.size);
    return region.store([index], this.g.load(node, index));
  }
}
