import type { Graph } from './graph.ts';
import {
  type Input,
  isArray,
  isNoisy,
  isOperation,
  LEARNED,
  largestInputs,
  type Node,
  positions,
  postOrder,
  Source,
  type Write,
} from './node.ts';
import { writtenTo } from './outputs.ts';
import type { Output } from './schedule.ts';

const F32_MAX = 3.4e38;
/** Log factorials of data are large, and cancel, so they are worth keeping from f32 even where that takes room. */
const ROOM_FOR_COSTLY = 1_000_000;

/** An array of values that are worked out before any noise is drawn, and the writes that fill it. */
export class Region {
  readonly input: Input;
  size = 0;
  private readonly writes: Write[] = [];
  private readonly starts = new Map<Node, number>();

  constructor(
    private readonly g: Graph,
    sources: number,
  ) {
    this.input = g.input(0, sources);
  }

  /** Stores a value at each position of its loops, or a whole array, and reads it back at `at`. */
  read(node: Node, at: Node): Node {
    const { g } = this;
    const start = this.starts.get(node) ?? this.store(node);
    this.starts.set(node, start);
    return g.load(this.input, g.add(at, start));
  }

  /** The writes, as the outputs of a routine that fills the region. */
  outputs(): Output[] {
    return writtenTo(this.input, 'set', this.writes);
  }

  private store(node: Node): number {
    const loops = isArray(node) ? [this.g.index(0, node.size)] : node.free;
    const value = isArray(node) ? this.g.load(node, loops[0]) : node;
    const start = this.size;
    this.writes.push({ loops, at: this.g.add(this.g.position(loops), start), value });
    this.size += positions(loops);
    return start;
  }
}

/** Where values that are free of noise are kept. The host fills the first two, once. */
export interface Regions {
  readonly shared: Region;
  readonly perExample: Region;
  /** In training, the backend fills these at each step: for a lane's θ and φ, and for each example in its batch. */
  readonly perLane: Region;
  readonly perRow: Region;
}

/** Moves whatever does not depend on the noise out of the code that runs for each sample. */
export class Hoister {
  readonly regions: Regions;

  constructor(private readonly g: Graph) {
    this.regions = {
      shared: new Region(g, Source.data),
      perExample: new Region(g, Source.example),
      perLane: new Region(g, LEARNED),
      perRow: new Region(g, LEARNED | Source.example),
    };
  }

  /** The same values, computed from the noise and the regions alone. `moving` has the sources that differ by lane. */
  hoist(roots: readonly Node[], moving = 0): Node[] {
    const { g } = this;
    const prepared = this.multiplyByReciprocals(roots);
    const largest = largestInputs(prepared, () => true);
    const costly = new Set<Node>();
    for (const node of postOrder(prepared))
      if (isOperation(node, 'stirling') || node.args.some((arg) => costly.has(arg))) costly.add(node);
    const readsFixedArray = (node: Node): boolean =>
      node.kind === 'load' && !isNoisy(node.args[0]) && node.args[0].free.length === 0;
    // Reading data through an array of indices takes two loads, and reading a copy in that order takes one.
    const readsIndirectly = (node: Node): boolean =>
      node.sources === Source.data && postOrder([node.args[1]]).some(({ kind }) => kind === 'load');
    const movesWhole = (node: Node): boolean => {
      if (isNoisy(node) || node.integer || isArray(node)) return false;
      if (node.kind === 'constant') return !(Math.abs(node.value) < F32_MAX);
      // A value for each position of its loops must not take more room than what it is computed from.
      const room = Math.max(
        largest.get(node) ?? 0,
        costly.has(node) && node.sources === Source.data ? ROOM_FOR_COSTLY : 0,
      );
      return (
        node.free.length === 0 || ((!readsFixedArray(node) || readsIndirectly(node)) && positions(node.free) <= room)
      );
    };
    const isFixedArray = (node: Node): boolean => isArray(node) && !isNoisy(node) && node.free.length === 0;

    const change = (node: Node, args: readonly Node[]): Node | undefined => {
      // WGSL may do anything with an infinity.
      if (node.kind === 'constant' && Math.abs(node.value) === Infinity) return g.real(Math.sign(node.value) * 1e30);
      if (movesWhole(node)) return this.regionFor(node, moving).read(node, g.position(node.free));
      if (readsFixedArray(node)) return this.regionFor(node.args[0], moving).read(node.args[0], args[1]);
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

  private regionFor({ sources }: Node, moving: number): Region {
    const { shared, perExample, perLane, perRow } = this.regions;
    if (sources & moving) return sources & Source.example ? perRow : perLane;
    return sources & Source.example ? perExample : shared;
  }
}
