// Functions that make containers, or that rearrange their elements.
import type { Graph } from '../../ir/graph.ts';
import { within } from '../../ir/integers.ts';
import type { Node } from '../../ir/node.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { product } from '../../math/arrays.ts';
import { applyIndices, runOf } from '../indexing.ts';
import { choose, isLess } from '../logic.ts';
import { transpose } from '../operators.ts';
import { type ElementType, ProgramError } from '../syntax.ts';
import type { Call } from '../translation.ts';
import {
  arrayRank,
  describeType,
  ELEMENT_RANK,
  isScalar,
  materialise,
  pack,
  sameShape,
  scalar,
  storedIn,
  type Value,
} from '../value.ts';
import { asMatrix, type Builtin, type Builtins, isList, isMatrix, taking } from './builtin.ts';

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

function retyped(g: Graph, element: ElementType, { shape, at }: Pick<Value, 'shape' | 'at'>): Value {
  return { element, shape, at: (indices) => (element === 'int' ? at(indices) : g.toReal(at(indices))) };
}

function commonElement(values: readonly Value[]): ElementType | undefined {
  const elements = new Set(values.map(({ element }) => element));
  if (elements.size === 2 && elements.has('int') && elements.has('real')) return 'real';
  return elements.size === 1 ? values[0].element : undefined;
}

/** Joins values end to end along an axis, in halves so that an element is a few choices deep. */
function joined(g: Graph, element: ElementType, given: readonly Value[], axis: number): Value {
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

function appended(axis: 0 | 1): Builtin {
  const element = axis === 0 ? 'vector' : 'row_vector';
  return taking(2, ({ g }, ...both) => {
    const lists = both.map(
      (value): Value => (isScalar(value) ? { element, shape: [1], at: () => value.at([]) } : value),
    );
    if (lists.every((list) => list.element === element && isList(list))) return joined(g, element, lists, 0);
    const [a, b] = both.map(asMatrix);
    return a && b && a.shape[1 - axis] === b.shape[1 - axis] ? joined(g, 'matrix', [a, b], axis) : undefined;
  });
}

function sizesOf({ translation, place }: Call, sizes: readonly Value[]): number[] {
  const shape = sizes.map((size) => translation.size(size, place));
  if (shape.some((extent) => extent < 0)) throw new ProgramError(place, 'a size cannot be negative.');
  if (product(shape) > LIMITS.dataValues)
    throw new ProgramError(place, `this has more than the limit of ${formatCount(LIMITS.dataValues)} values.`);
  return shape;
}

function repeated(element: ElementType, constant?: number): Builtin {
  return taking(constant === undefined ? 2 : 1, (call, ...args) => {
    const value = constant === undefined ? (args.shift() as Value) : scalar(call.g.real(constant));
    return isScalar(value)
      ? retyped(call.g, element, { shape: sizesOf(call, args), at: () => value.at([]) })
      : undefined;
  });
}

/** A part of a container. `pick` gives each index: an int, or the first int of a run and its length. */
function sliced(
  arity: number,
  accepts: (value: Value) => boolean,
  pick: (args: Value[], sizes: Value[], one: Value) => (Value | [Value | 'end', Value])[],
): Builtin {
  return taking(arity, (call, value, ...args) => {
    const { g } = call;
    if (!accepts(value) || !args.every((arg) => isScalar(arg) && arg.element === 'int')) return undefined;
    const indices = pick(
      args,
      value.shape.map((extent) => scalar(g.int(extent))),
      scalar(g.int(1)),
    ).map((index) => {
      if (!Array.isArray(index)) return index;
      const [count] = sizesOf(call, [index[1]]);
      return runOf(call, index[0] === 'end' ? g.int(value.shape[0] - count + 1) : index[0].at([]), count);
    });
    return applyIndices(call, value, indices);
  });
}

const isSequence = (value: Value): boolean => !isScalar(value) && !isMatrix(value);

function counted(count: (value: Value) => number | undefined): Builtin {
  return taking(1, ({ g }, value) => {
    const found = count(value);
    return found === undefined ? undefined : scalar(g.int(found));
  });
}

function listAs(element: ElementType): Builtin {
  return taking(1, ({ g }, value) =>
    isList(value) || isMatrix(value) ? retyped(g, element, flattened(g, value)) : undefined,
  );
}

function spaced(element: ElementType): Builtin {
  return taking(3, (call, count, low, high) => {
    const { g } = call;
    const shape = sizesOf(call, [count]);
    if (!isScalar(low) || !isScalar(high)) return undefined;
    const gap = g.div(g.sub(high.at([]), low.at([])), Math.max(1, shape[0] - 1));
    return { element, shape, at: ([n]) => g.sub(high.at([]), g.mul(gap, g.sub(shape[0] - 1, n))) };
  });
}

const numbersOf = (g: Graph, value: Value): Value =>
  retyped(g, value.element === 'int' ? 'int' : 'real', flattened(g, value));

export const SHAPES: Builtins = {
  num_elements: counted(({ shape }) => product(shape)),
  size: counted((value) => (arrayRank(value) > 0 ? value.shape[0] : product(value.shape))),
  rows: counted((value) => asMatrix(value)?.shape[0]),
  cols: counted((value) => asMatrix(value)?.shape[1]),
  dims: taking(1, ({ g }, value) => {
    const own = value.shape.slice(arrayRank(value));
    const isVector = ELEMENT_RANK[value.element] === 1;
    const sizes = [
      ...value.shape.slice(0, arrayRank(value)),
      ...(isVector ? own.toSpliced(value.element === 'vector' ? 1 : 0, 0, 1) : own),
    ];
    return storedIn(
      g,
      { element: 'int', shape: [sizes.length] },
      pack(
        g,
        sizes.map((size) => g.int(size)),
      ),
    );
  }),

  rep_vector: repeated('vector'),
  rep_row_vector: repeated('row_vector'),
  zeros_vector: repeated('vector', 0),
  zeros_row_vector: repeated('row_vector', 0),
  zeros_array: repeated('real', 0),
  ones_vector: repeated('vector', 1),
  ones_row_vector: repeated('row_vector', 1),
  ones_array: repeated('real', 1),
  linspaced_vector: spaced('vector'),
  linspaced_array: spaced('real'),
  rep_array: taking([2, 3, 4], (call, given, ...sizes) => {
    const value = materialise(call.g, given);
    return {
      element: value.element,
      shape: [...sizesOf(call, sizes), ...value.shape],
      at: (indices) => value.at(indices.slice(sizes.length)),
    };
  }),
  rep_matrix: taking([2, 3], (call, given, ...sizes) => {
    const [value, shape] = [materialise(call.g, given), sizesOf(call, sizes)];
    if (sizes.length === 2)
      return isScalar(value) ? retyped(call.g, 'matrix', { shape, at: () => value.at([]) }) : undefined;
    const matrix = isList(value) ? asMatrix(value) : undefined;
    return matrix && { ...matrix, shape: matrix.shape.with(value.element === 'vector' ? 1 : 0, shape[0]) };
  }),

  to_vector: listAs('vector'),
  to_row_vector: listAs('row_vector'),
  to_array_1d: taking(1, ({ g }, value) => (isScalar(value) ? undefined : numbersOf(g, value))),
  to_matrix: taking([1, 3], (call, value, ...sizes) => {
    const { g } = call;
    if (sizes.length === 0)
      return (
        asMatrix(value) ??
        (value.shape.length === 2 && value.element !== 'vector' ? retyped(g, 'matrix', value) : undefined)
      );
    const shape = sizesOf(call, sizes);
    if (!(isList(value) || isMatrix(value)) || product(shape) !== product(value.shape)) return undefined;
    return retyped(g, 'matrix', { shape, at: ([i, j]) => flattened(g, value).at([g.add(g.mul(j, shape[0]), i)]) });
  }),
  /** What a loop over a container runs through. */
  'the elements': taking(1, ({ g }, value) =>
    isScalar(value) ? undefined : arrayRank(value) > 0 ? value : numbersOf(g, value),
  ),
  transpose: taking(1, ({ place }, value) => transpose(value, place)),
  reverse: taking(1, ({ g }, value) => {
    const { element, shape, at } = value;
    return isSequence(value)
      ? { element, shape, at: ([n, ...rest]) => at([g.sub(shape[0] - 1, n), ...rest]) }
      : undefined;
  }),
  append_row: appended(0),
  append_col: appended(1),
  append_array: taking(2, ({ g }, a, b) => {
    const element = commonElement([a, b]);
    return element && arrayRank(a) > 0 && arrayRank(b) > 0 && `${a.shape.slice(1)}` === `${b.shape.slice(1)}`
      ? joined(g, element, [a, b], 0)
      : undefined;
  }),

  head: sliced(2, isSequence, ([count], _, one) => [[one, count]]),
  tail: sliced(2, isSequence, ([count]) => [['end', count]]),
  segment: sliced(3, isSequence, ([first, count]) => [[first, count]]),
  row: sliced(2, isMatrix, ([i]) => [i]),
  col: sliced(2, isMatrix, ([j], [rows], one) => [[one, rows], j]),
  sub_row: sliced(4, isMatrix, ([i, j, count]) => [i, [j, count]]),
  sub_col: sliced(4, isMatrix, ([i, j, count]) => [[i, count], j]),
  block: sliced(5, isMatrix, ([i, j, rows, columns]) => [
    [i, rows],
    [j, columns],
  ]),
};
