import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { absolute } from './numerics.ts';
import type { Translation } from './scope.ts';
import { type Place, ProgramError } from './syntax.ts';
import { arrayRank, describeType, ELEMENT_RANK, isScalar, materialise, sameShape, type Value } from './value.ts';

/** Applies `rule` to each element, repeating scalars. Gives nothing when the other values differ in type. */
export function elementwise(
  values: readonly Value[],
  rule: (...elements: Node[]) => Node,
  integer = false,
): Value | undefined {
  const containers = values.filter((value) => !isScalar(value));
  const [{ element, shape }] = [...containers, ...values];
  const isReal = (value: Value): boolean => ELEMENT_RANK[value.element] === 0;
  const matches = (value: Value): boolean =>
    sameShape(value, containers[0]) && (value.element === element || (isReal(value) && isReal(containers[0])));
  if (!containers.every(matches)) return undefined;
  const staysInteger = integer && values.every((value) => value.element === 'int');
  return {
    element: ELEMENT_RANK[element] > 0 ? element : staysInteger ? 'int' : 'real',
    shape,
    at: (indices) => rule(...values.map((value) => value.at(isScalar(value) ? [] : indices))),
  };
}

export function power(translation: Translation, base: Node, exponent: Node, place: Place): Node {
  const { g } = translation;
  const isWhole = exponent.integer || (exponent.kind === 'constant' && Number.isInteger(exponent.value));
  if (!isWhole) translation.requireAtMost(0, base, place, 'a negative number has no fractional power.');
  return g.apply('power', base, exponent);
}

export function transpose(value: Value, place: Place): Value {
  if (arrayRank(value) > 0 || isScalar(value))
    throw new ProgramError(place, `cannot transpose ${describeType(value)}.`);
  if (value.element === 'matrix') {
    return { element: 'matrix', shape: value.shape.toReversed(), at: (indices) => value.at(indices.toReversed()) };
  }
  return { ...value, element: value.element === 'vector' ? 'row_vector' : 'vector' };
}

function matrixProduct(g: Graph, left: Value, right: Value): Value | undefined {
  if (left.element === 'vector') {
    if (right.element !== 'row_vector') return undefined;
    const [column, row] = [materialise(g, left), materialise(g, right)];
    return {
      element: 'matrix',
      shape: [...left.shape, ...right.shape],
      at: ([i, j]) => g.mul(column.at([i]), row.at([j])),
    };
  }
  const inner = left.shape[left.shape.length - 1];
  if (right.element === 'row_vector' || right.shape[0] !== inner) return undefined;
  const rows = left.shape.slice(0, -1);
  const columns = right.shape.slice(1);
  // An operand is read once for each row or column of the other, so it is worth storing only when the other has them.
  const a = columns.length > 0 ? materialise(g, left) : left;
  const b = rows.length > 0 ? materialise(g, right) : right;
  const ifRows = columns.length > 0 ? 'matrix' : 'vector';
  const ifNoRows = columns.length > 0 ? 'row_vector' : 'real';
  return {
    element: rows.length > 0 ? ifRows : ifNoRows,
    shape: [...rows, ...columns],
    at: (indices) =>
      g.sum([inner], ([k]) =>
        g.mul(a.at([...indices.slice(0, rows.length), k]), b.at([k, ...indices.slice(rows.length)])),
      ),
  };
}

function combine(
  translation: Translation,
  operator: string,
  left: Value,
  right: Value,
  place: Place,
): Value | undefined {
  const { g } = translation;
  const both = [left, right];
  if (operator === '.^' || (operator === '^' && both.every(isScalar))) {
    return elementwise(both, (a, b) => power(translation, a, b, place));
  }
  if (both.some((value) => arrayRank(value) > 0)) return undefined;
  if (both.every((value) => value.element === 'int') && ['/', '%/%', '%'].includes(operator)) {
    const divide = (a: Node, b: Node): Node => {
      translation.requireLess(0, absolute(g, b), place, 'an int is divided by zero.');
      return g.apply(operator === '%' ? 'remainder' : 'quotient', a, b);
    };
    return elementwise(both, divide, true);
  }
  if (operator === '+') return elementwise(both, (a, b) => g.add(a, b), true);
  if (operator === '-') return elementwise(both, (a, b) => g.sub(a, b), true);
  if (operator === '.*' || (operator === '*' && both.some(isScalar)))
    return elementwise(both, (a, b) => g.mul(a, b), true);
  if (operator === './' || (operator === '/' && isScalar(right))) return elementwise(both, (a, b) => g.div(a, b));
  return operator === '*' ? matrixProduct(g, left, right) : undefined;
}

export function applyBinary(
  translation: Translation,
  operator: string,
  left: Value,
  right: Value,
  place: Place,
): Value {
  const result = combine(translation, operator, left, right, place);
  if (result) return result;
  const hint =
    '*/^'.includes(operator) && sameShape(left, right) ? ` Use ".${operator}" to work element by element.` : '';
  throw new ProgramError(
    place,
    `cannot apply "${operator}" to ${describeType(left)} and ${describeType(right)}.${hint}`,
  );
}

/** Stan's indexing: an int drops its dimension, and an array of ints picks along it. */
export function applyIndices(translation: Translation, value: Value, indices: readonly Value[], place: Place): Value {
  const { g } = translation;
  if (indices.length === 0 || indices.length > value.shape.length) {
    throw new ProgramError(place, `${describeType(value)} cannot take ${indices.length} indices.`);
  }
  const stray = indices.find((index) => index.element !== 'int' || index.shape.length > 1);
  if (stray) throw new ProgramError(place, `an index must be an int or an array of ints, not ${describeType(stray)}.`);
  const isKept = value.shape.map((_, axis) => axis >= indices.length || !isScalar(indices[axis]));
  const [keepsRows, keepsColumns] = isKept.slice(arrayRank(value));
  let { element } = value;
  if (element === 'matrix' && keepsRows !== keepsColumns) element = keepsRows ? 'vector' : 'row_vector';
  else if (ELEMENT_RANK[element] > 0 && !keepsRows) element = 'real';

  const at = (kept: readonly Node[]): Node => {
    const rest = [...kept];
    const places = value.shape.map((extent, axis) => {
      const position = isKept[axis] ? rest.splice(0, 1) : [];
      if (axis >= indices.length) return position[0];
      const index = indices[axis].at(position);
      const problem = `an index is outside the range 1 to ${extent}.`;
      translation.requireAtMost(1, index, place, problem);
      translation.requireAtMost(index, extent, place, problem);
      return g.sub(index, 1);
    });
    return value.at(places);
  };
  const shape = value.shape.flatMap((extent, axis) => (indices[axis] ? indices[axis].shape : [extent]));
  return { element, shape, at };
}
