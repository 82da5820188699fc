import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { range } from '../math/arrays.ts';
import type { ElementType } from './syntax.ts';

/** How many of a value's dimensions belong to its element type. Any before them are array dimensions. */
export const ELEMENT_RANK: Readonly<Record<ElementType, number>> = {
  int: 0,
  real: 0,
  vector: 1,
  row_vector: 1,
  matrix: 2,
};

export interface Type {
  readonly element: ElementType;
  readonly shape: readonly number[];
}

/** A value in a program: its type, and a recipe for the element at any indices, which count from 0. */
export interface Value extends Type {
  readonly at: (indices: readonly Node[]) => Node;
}

export function scalar(node: Node): Value {
  return { element: node.integer ? 'int' : 'real', shape: [], at: () => node };
}

/** What a call to a void function gives. It has no elements. */
export const VOID: Value = { element: 'real', shape: [0], at: ([n]) => n };

export function isScalar(type: Type): boolean {
  return type.shape.length === 0;
}

export function arrayRank(type: Type): number {
  return type.shape.length - ELEMENT_RANK[type.element];
}

export function sameShape(a: Type, b: Type): boolean {
  return a.shape.join() === b.shape.join();
}

/** The type as a program would declare it. */
export function describeType(type: Type): string {
  const outer = type.shape.slice(0, arrayRank(type));
  const inner = type.shape.slice(arrayRank(type));
  const sizes = (shape: readonly number[]): string => (shape.length > 0 ? `[${shape.join(', ')}]` : '');
  return `${outer.length > 0 ? `array${sizes(outer)} ` : ''}${type.element}${sizes(inner)}`;
}

/** A value whose elements lie row by row in `array`, from `start` on. */
export function storedIn(g: Graph, type: Type, array: Node, start = 0): Value {
  const at = (indices: readonly Node[]): Node => {
    const element = g.load(array, g.add(g.offset(indices, type.shape), start));
    return type.element === 'int' ? g.toInteger(element) : element;
  };
  return { element: type.element, shape: type.shape, at };
}

/** Every position of an array of this shape, row by row, as constant indices. */
export function positionsIn(g: Graph, shape: readonly number[]): Node[][] {
  return shape.reduce<Node[][]>(
    (rows, extent) => rows.flatMap((row) => range(extent).map((n) => [...row, g.int(n)])),
    [[]],
  );
}

/** An array of these nodes. */
export function pack(g: Graph, elements: readonly Node[]): Node {
  const writes = elements.map((value, at) => ({ loops: [], at: g.int(at), value: g.toReal(value) }));
  return g.table(elements.length, writes, true);
}

/** The part of an array at some leading indices. */
export function partAt(value: Value, leading: readonly Node[]): Value {
  const part: Value = {
    element: value.element,
    shape: value.shape.slice(leading.length),
    at: (rest) => value.at([...leading, ...rest]),
  };
  return materialised.has(value) ? markStored(part) : part;
}

/** What Stan leaves in a variable that has not been assigned. */
export function unsetValue(g: Graph, type: Type): Value {
  const unset = type.element === 'int' ? g.int(-(2 ** 31)) : g.real(Number.NaN);
  return markStored({ element: type.element, shape: type.shape, at: () => unset });
}

const materialised = new WeakSet<Value>();

/** Computes every element once, so that reading one many times costs no more than a load. */
export function materialise(g: Graph, value: Value): Value {
  if (materialised.has(value)) return value;
  return markStored(isScalar(value) ? scalar(value.at([])) : storedIn(g, value, g.fill(value.shape, value.at)));
}

/** Notes that reading this value is already a plain load. */
export function markStored(value: Value): Value {
  materialised.add(value);
  return value;
}
