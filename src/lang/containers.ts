// Ways to flatten and join containers, which expressions and built-in functions share.
import type { Graph } from '../ir/graph.ts';
import { within } from '../ir/integers.ts';
import type { Node } from '../ir/node.ts';
import { product } from '../math/arrays.ts';
import { isList, isMatrix } from './functions/builtin.ts';
import { choose, isLess } from './logic.ts';
import { type ElementType, ProgramError } from './syntax.ts';
import type { Call } from './translation.ts';
import { describeType, isScalar, materialise, pack, sameShape, storedIn, type Value } from './value.ts';

/** All elements in one list: an array's row by row, and a matrix's column by column, as in Stan. */
export function flattened(g: Graph, value: Value): Value {
  if (isList(value)) return value;
  const { shape, at } = isMatrix(value)
    ? { shape: value.shape.toReversed(), at: (indices: readonly Node[]) => value.at(indices.toReversed()) }
    : value;
  const indicesOf = (n: Node): Node[] =>
    shape.map((extent, axis) => g.apply('remainder', g.apply('quotient', n, product(shape.slice(axis + 1))), extent));
  return { element: value.element === 'int' ? 'int' : 'real', shape: [product(shape)], at: ([n]) => at(indicesOf(n)) };
}

export function retyped(g: Graph, element: ElementType, { shape, at }: Pick<Value, 'shape' | 'at'>): Value {
  return { element, shape, at: (indices) => (element === 'int' ? at(indices) : g.toReal(at(indices))) };
}

export function commonElement(values: readonly Value[]): ElementType | undefined {
  const elements = new Set(values.map(({ element }) => element));
  if (elements.size === 2 && elements.has('int') && elements.has('real')) return 'real';
  return elements.size === 1 ? values[0].element : undefined;
}

/** Joins values end to end along an axis, in halves so that an element is a few choices deep. */
export function joined(g: Graph, element: ElementType, given: readonly Value[], axis: number): Value {
  const parts = given.filter(({ shape }) => shape[axis] > 0);
  if (parts.length < 2) return retyped(g, element, materialise(g, parts[0] ?? given[0]));
  const half = Math.ceil(parts.length / 2);
  const [a, b] = [parts.slice(0, half), parts.slice(half)].map((some) => joined(g, element, some, axis));
  const read = (part: Value, indices: readonly Node[], start: number): Node =>
    part.at(indices.with(axis, within(g, g.sub(indices[axis], start), part.shape[axis])));
  return {
    element,
    shape: a.shape.with(axis, a.shape[axis] + b.shape[axis]),
    at: (indices) =>
      choose(
        g,
        isLess(g, indices[axis], a.shape[axis]),
        () => read(a, indices, 0),
        () => read(b, indices, a.shape[axis]),
      ),
  };
}

/** {a, b} is an array. [a, b] is a row vector of numbers, or a matrix of row vectors. */
export function stack({ g, place }: Call, items: readonly Value[], isArray: boolean): Value {
  const own = commonElement(items);
  const isRows = own === 'row_vector' && isList(items[0]);
  if (!own || !items.every((item) => sameShape(item, items[0])) || !(isArray || isRows || isScalar(items[0]))) {
    throw new ProgramError(
      place,
      `cannot make ${isArray ? 'an array' : 'a row vector or a matrix'} of (${items.slice(0, 8).map(describeType).join(', ')}).`,
    );
  }
  const element = isArray ? own : isRows ? 'matrix' : 'row_vector';
  if (isScalar(items[0]))
    return storedIn(
      g,
      { element, shape: [items.length] },
      pack(
        g,
        items.map((item) => item.at([])),
      ),
    );
  return joined(
    g,
    element,
    items.map((item) => ({ element: item.element, shape: [1, ...item.shape], at: ([, ...rest]) => item.at(rest) })),
    0,
  );
}
