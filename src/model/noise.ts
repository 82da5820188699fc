import type { Graph } from '../ir/graph.ts';
import { type Input, Source } from '../ir/node.ts';
import type { NoiseKind } from '../lang/families/family.ts';
import { markStored, storedIn, type Type, type Value } from '../lang/value.ts';
import { product } from '../math/arrays.ts';

/** Hands out the random numbers behind one sample, in the order in which a program asks for them. */
export class NoiseSource {
  readonly inputs: Readonly<Record<NoiseKind, Input>>;
  readonly counts: Record<NoiseKind, number> = { normal: 0, uniform: 0 };
  /** The kind of each number in turn. */
  readonly order: NoiseKind[] = [];

  constructor(private readonly g: Graph) {
    this.inputs = { normal: g.input(0, Source.noise), uniform: g.input(0, Source.noise) };
  }

  take(kind: NoiseKind, { element, shape }: Type): Value {
    const start = this.counts[kind];
    this.counts[kind] += product(shape);
    for (let n = start; n < this.counts[kind]; n++) this.order.push(kind);
    return markStored(
      storedIn(this.g, { element: element === 'int' ? 'real' : element, shape }, this.inputs[kind], start),
    );
  }

  /** Backends keep a sample's normals and then its uniforms in one row, and make both in pairs. */
  get uniformsStart(): number {
    return 2 * Math.ceil(this.counts.normal / 2);
  }

  get rowLength(): number {
    return this.uniformsStart + 2 * Math.ceil(this.counts.uniform / 2);
  }
}
