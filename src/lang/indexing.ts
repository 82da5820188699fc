// Stan's indexing: an int drops its dimension, and a range or an array of ints picks along it.
import { within } from '../ir/integers.ts';
import type { Node } from '../ir/node.ts';
import { ProgramError } from './syntax.ts';
import type { Call } from './translation.ts';
import { arrayRank, describeType, ELEMENT_RANK, isScalar, type Type, type Value } from './value.ts';

/** A run of ints. `first` counts from 1, as its elements do. */
export interface Run extends Value {
  readonly first: Node;
}

export function runOf({ g }: Call, first: Node, count: number): Run {
  return { element: 'int', shape: [Math.max(0, count)], first, at: ([n]) => g.add(first, n) };
}

/** Checks an index that counts from 1, and returns it counting from 0. */
export function placeOf({ g, translation, place }: Call, index: Node, extent: number): Node {
  const problem = `an index is outside the range 1 to ${extent}.`;
  translation.requireAtMost(1, index, place, problem);
  translation.requireAtMost(index, extent, place, problem);
  return translation.isGuarded ? within(g, g.sub(index, 1), extent) : g.sub(index, 1);
}

export function isRun(index: Value): index is Run {
  return 'first' in index;
}

/** Checks both ends of a run, since the elements there may never be read. */
export function checkRun(call: Call, { shape: [count], at }: Run, extent: number): void {
  if (count > 0) for (const end of [0, count - 1]) placeOf(call, at([call.g.int(end)]), extent);
}

export function indexedType({ place }: Call, type: Type, indices: readonly Value[]): Type {
  if (indices.length > type.shape.length)
    throw new ProgramError(place, `${describeType(type)} cannot take ${indices.length} indices.`);
  const stray = indices.find((index) => index.element !== 'int' || index.shape.length > 1);
  if (stray) throw new ProgramError(place, `an index must be an int or an array of ints, not ${describeType(stray)}.`);
  const isKept = type.shape.map((_, axis) => axis >= indices.length || !isScalar(indices[axis]));
  const [keepsRows, keepsColumns] = isKept.slice(arrayRank(type));
  let { element } = type;
  if (element === 'matrix' && keepsRows !== keepsColumns) element = keepsRows ? 'vector' : 'row_vector';
  else if (ELEMENT_RANK[element] > 0 && !keepsRows) element = 'real';
  return { element, shape: type.shape.flatMap((extent, axis) => (indices[axis] ? indices[axis].shape : [extent])) };
}

/** Where in the whole variable the part's element at `kept` lies. */
export function placesOf(call: Call, { shape }: Type, indices: readonly Value[], kept: readonly Node[]): Node[] {
  const rest = [...kept];
  return shape.map((extent, axis) => {
    const index = indices[axis];
    return index ? placeOf(call, index.at(rest.splice(0, index.shape.length)), extent) : rest.splice(0, 1)[0];
  });
}

export function applyIndices(call: Call, value: Value, indices: readonly Value[]): Value {
  const type = indexedType(call, value, indices);
  for (const [axis, index] of indices.entries()) if (isRun(index)) checkRun(call, index, value.shape[axis]);
  return { ...type, at: (kept) => value.at(placesOf(call, value, indices, kept)) };
}
