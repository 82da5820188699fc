import { lookUp } from '../errors.ts';
import type { Graph } from '../ir/graph.ts';
import { isConstant, type Node } from '../ir/node.ts';
import { isAtMost, isEqual, isLess, not } from './logic.ts';
import { type Place, ProgramError, unsupported } from './syntax.ts';
import type { Translation } from './translation.ts';
import {
  arrayRank,
  describeType,
  ELEMENT_RANK,
  isScalar,
  materialise,
  sameShape,
  scalar,
  type Value,
} from './value.ts';

/** Applies `rule` to each element, repeating scalars. Gives nothing when the other values differ in type. */
export function elementwise(
  values: readonly Value[],
  rule: (...elements: Node[]) => Node,
  integer = false,
): Value | undefined {
  const containers = values.filter((value) => !isScalar(value));
  const [{ element, shape }] = [...containers, ...values];
  const holdsNumbers = (value: Value): boolean => ELEMENT_RANK[value.element] === 0;
  const matches = (value: Value): boolean =>
    sameShape(value, containers[0]) &&
    (value.element === element || (holdsNumbers(value) && holdsNumbers(containers[0])));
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
  if (!isWhole) {
    const isFractional = isLess(g, g.apply('floor', exponent), exponent);
    translation.forbid(g.mul(isLess(g, base, 0), isFractional), place, 'a negative number has no fractional power.');
  }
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

export function matrixProduct(g: Graph, left: Value, right: Value): Value | undefined {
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

const COMPARISONS: Readonly<Record<string, (g: Graph, a: Node, b: Node) => Node>> = {
  '<': isLess,
  '<=': isAtMost,
  '>': (g, a, b) => isLess(g, b, a),
  '>=': (g, a, b) => isAtMost(g, b, a),
  '==': isEqual,
  '!=': (g, a, b) => not(g, isEqual(g, a, b)),
};

function combine(
  translation: Translation,
  operator: string,
  left: Value,
  right: Value,
  place: Place,
): Value | undefined {
  const { g } = translation;
  const both = [left, right];
  const comparison = lookUp(COMPARISONS, operator);
  if (comparison)
    return both.every(isScalar) ? scalar(g.toInteger(comparison(g, left.at([]), right.at([])))) : undefined;
  if (operator === '\\') throw unsupported(place, 'the operator "\\"');
  if (operator === '.^' || (operator === '^' && both.every(isScalar))) {
    return elementwise(both, (a, b) => power(translation, a, b, place));
  }
  if (both.some((value) => arrayRank(value) > 0)) return undefined;
  if (both.every((value) => value.element === 'int') && ['/', './', '%/%', '%'].includes(operator)) {
    const divide = (a: Node, b: Node): Node => {
      translation.requireLess(0, g.apply('abs', b), place, 'an int is divided by zero.');
      // A branch that is not taken may still divide by zero, which must not fold to a constant that is no int.
      return g.apply(operator === '%' ? 'remainder' : 'quotient', a, isConstant(b, 0) ? 1 : b);
    };
    return elementwise(both, divide, true);
  }
  if (operator === '+') return elementwise(both, (a, b) => g.add(a, b), true);
  if (operator === '-') return elementwise(both, (a, b) => g.sub(a, b), true);
  if (operator === '.*' || (operator === '*' && both.some(isScalar)))
    return elementwise(both, (a, b) => g.mul(a, b), true);
  if (operator === './' || (operator === '/' && isScalar(right))) return elementwise(both, (a, b) => g.div(a, b));
  return operator === '*' ? (translation.onProduct?.(left, right) ?? matrixProduct(g, left, right)) : undefined;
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
