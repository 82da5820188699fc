// Functions that make containers, or that rearrange their elements.
import type { Graph } from '../../ir/graph.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { product } from '../../math/arrays.ts';
import { commonElement, flattened, joined, retyped } from '../containers.ts';
import { applyIndices, runOf } from '../indexing.ts';
import { transpose } from '../operators.ts';
import { type ElementType, ProgramError } from '../syntax.ts';
import type { Call } from '../translation.ts';
import { arrayRank, ELEMENT_RANK, isScalar, materialise, pack, scalar, storedIn, type Value } from '../value.ts';
import { asMatrix, type Builtin, type Builtins, isList, isMatrix, keepingInts, taking } from './builtin.ts';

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

function ofShape(apply: Builtin['apply']): Builtin {
  return { ...taking(1, apply), givesInts: 'always' };
}

function counted(count: (value: Value) => number | undefined): Builtin {
  return ofShape(({ g }, value) => {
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
  dims: ofShape(({ g }, value) => {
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
  rep_array: keepingInts(
    taking([2, 3, 4], (call, given, ...sizes) => {
      const value = materialise(call.g, given);
      return {
        element: value.element,
        shape: [...sizesOf(call, sizes), ...value.shape],
        at: (indices) => value.at(indices.slice(sizes.length)),
      };
    }),
  ),
  rep_matrix: taking([2, 3], (call, given, ...sizes) => {
    const [value, shape] = [materialise(call.g, given), sizesOf(call, sizes)];
    if (sizes.length === 2)
      return isScalar(value) ? retyped(call.g, 'matrix', { shape, at: () => value.at([]) }) : undefined;
    const matrix = isList(value) ? asMatrix(value) : undefined;
    return matrix && { ...matrix, shape: matrix.shape.with(value.element === 'vector' ? 1 : 0, shape[0]) };
  }),

  to_vector: listAs('vector'),
  to_row_vector: listAs('row_vector'),
  to_array_1d: keepingInts(
    taking(1, ({ g }, value) => {
      const isNested = arrayRank(value) > 0 && ELEMENT_RANK[value.element] > 0;
      return isScalar(value) || isNested ? undefined : numbersOf(g, value);
    }),
  ),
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
  reverse: keepingInts(
    taking(1, ({ g }, value) => {
      const { element, shape, at } = value;
      return isSequence(value)
        ? { element, shape, at: ([n, ...rest]) => at([g.sub(shape[0] - 1, n), ...rest]) }
        : undefined;
    }),
  ),
  append_row: appended(0),
  append_col: appended(1),
  append_array: keepingInts(
    taking(2, ({ g }, a, b) => {
      const element = commonElement([a, b]);
      return element && arrayRank(a) > 0 && arrayRank(b) > 0 && `${a.shape.slice(1)}` === `${b.shape.slice(1)}`
        ? joined(g, element, [a, b], 0)
        : undefined;
    }),
  ),

  head: keepingInts(sliced(2, isSequence, ([count], _, one) => [[one, count]])),
  tail: keepingInts(sliced(2, isSequence, ([count]) => [['end', count]])),
  segment: keepingInts(sliced(3, isSequence, ([first, count]) => [[first, count]])),
  row: sliced(2, isMatrix, ([i]) => [i]),
  col: sliced(2, isMatrix, ([j], [rows], one) => [[one, rows], j]),
  sub_row: sliced(4, isMatrix, ([i, j, count]) => [i, [j, count]]),
  sub_col: sliced(4, isMatrix, ([i, j, count]) => [[i, count], j]),
  block: sliced(5, isMatrix, ([i, j, rows, columns]) => [
    [i, rows],
    [j, columns],
  ]),
};
