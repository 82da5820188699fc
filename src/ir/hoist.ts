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

    const change = (node: Node, args: readonly Node[]): Node | undefined => {
      if (movesWhole(node)) return this.read(node, g.position(node.free));
      if (readsFixedArray(node)) return this.read(node.args[0], args[1]);
      return isFixedArray(node) ? node : undefined;
    };
    return g.transform(prepared, change, (node) => !movesWhole(node) && !isFixedArray(node));
  }

  private multiplyByReciprocals(roots: readonly Node[]): Node[] {
    const { g } = this;
    const change = (node: Node, [a, b]: readonly Node[]): Node | undefined => {
      if (!isNoisy(node)) return node;
      return isOperation(node, 'divide') && !isNoisy(b) ? g.mul(a, g.div(1, b)) : undefined;
    };
    return g.transform(roots, change, isNoisy);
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
