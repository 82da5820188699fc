// Values in which each part follows from those before it.
import type { Graph } from '../ir/graph.ts';
import { within } from '../ir/integers.ts';
import type { Node } from '../ir/node.ts';
import { product, range } from '../math/arrays.ts';
import { markStored, materialise, pack, storedIn, type Type, type Value } from './value.ts';

/** Up to this many steps are written out. */
const MOST_WRITTEN_OUT = 32;

/** An array whose first index runs in order. An element may use those of `earlier` that have a smaller first index. */
export function recurring(g: Graph, type: Type, element: (indices: readonly Node[], earlier: Value) => Node): Value {
  if (type.shape.includes(0)) return materialise(g, { ...type, at: () => g.real(0) });
  const { loops, body } = g.nest(type.shape, (indices) =>
    g.toReal(element(indices, storedIn(g, type, g.earlier(indices[0])))),
  );
  return markStored(
    storedIn(g, type, g.table(product(type.shape), [{ loops, at: g.position(loops), value: body }], false, loops[0])),
  );
}

/** What `next` makes of `first` after each of `count` steps. */
function scan(g: Graph, count: number, first: Node, next: (before: Node, step: Node) => Node): Value {
  const type: Type = { element: 'vector', shape: [count] };
  if (count > MOST_WRITTEN_OUT) {
    return recurring(g, type, ([step], earlier) =>
      next(g.ifLess(step, 1, first, earlier.at([within(g, g.sub(step, 1), count)])), step),
    );
  }
  const values: Node[] = [];
  for (const step of range(count)) values.push(next(values.at(-1) ?? first, g.int(step)));
  return markStored(storedIn(g, type, pack(g, values)));
}

export function fold(g: Graph, count: number, first: Node, next: (before: Node, step: Node) => Node): Node {
  return count === 0 ? first : scan(g, count, first, next).at([g.int(count - 1)]);
}

/** Combines the elements of a vector that is not empty, from the first on. */
export function foldOver(g: Graph, vector: Value, combine: (before: Node, element: Node) => Node): Node {
  const { at } = materialise(g, vector);
  return fold(g, vector.shape[0] - 1, g.toReal(at([g.int(0)])), (before, step) =>
    combine(before, g.toReal(at([g.add(step, 1)]))),
  );
}

export function cumulativeSum(g: Graph, vector: Value): Value {
  const { at } = materialise(g, vector);
  return scan(g, vector.shape[0], g.real(0), (before, step) => g.add(before, at([step])));
}
