import { within } from '../ir/integers.ts';
import type { Node } from '../ir/node.ts';
import { retyped } from './containers.ts';
import { callAt, translate, translateIndices } from './expressions.ts';
import { indexedType, placesOf } from './indexing.ts';
import type { Scope, Variable } from './scope.ts';
import { type Assignment, type Expression, type Place, ProgramError, unsupported } from './syntax.ts';
import type { Call } from './translation.ts';
import { isLastAssigned, updated } from './updates.ts';
import { describeType, isScalar, materialise, sameShape, scalar, type Type, unsetValue, type Value } from './value.ts';
import { areAlike } from './walk.ts';

/** What an assignment such as `x[i] = x[i] + a - b` adds to its target, if it does no more than that. */
export function incrementOf({ target, value }: Assignment): Expression | undefined {
  const without = (sum: Expression): Expression | undefined => {
    if (areAlike(sum, target)) return { kind: 'number', value: 0, integer: true, place: sum.place };
    if (sum.kind !== 'binary' || !['+', '-'].includes(sum.operator)) return undefined;
    if (sum.operator === '+' && areAlike(sum.right, target)) return sum.left;
    const left = without(sum.left);
    return left && { ...sum, left };
  };
  return without(value);
}

/** The value as the type, which may only turn ints into reals. */
export function converted({ g, place }: Call, name: string, type: Type, value: Value): Value {
  const promotes = type.element === 'real' && value.element === 'int';
  if (!sameShape(type, value) || !(type.element === value.element || promotes)) {
    throw new ProgramError(place, `${name} is ${describeType(type)} and cannot hold ${describeType(value)}.`);
  }
  return promotes ? retyped(g, 'real', value) : value;
}

export function assignWhole(name: string, value: Value, place: Place, scope: Scope): void {
  const variable = scope.assignable(name, place);
  const stored = materialise(scope.g, converted(callAt(scope, place), `"${name}"`, variable.type, value));
  variable.value =
    stored.element === 'int' && isScalar(stored) ? scalar(scope.translation.settled(stored.at([]))) : stored;
}

function defer(call: Call, variable: Variable, indices: readonly Value[], value: Value): void {
  const { g, translation } = call;
  const { type, deferral: { adds, axes, depth } = { adds: false, axes: [], depth: 0 } } = variable;
  if (value.shape.includes(0)) return;
  const { loops, body } = g.nest(value.shape, (kept): [Node, Node] => {
    const places = placesOf(call, type, indices, kept);
    const at = g.offset(
      axes.map((axis) => within(g, places[axis], type.shape[axis])),
      axes.map((axis) => type.shape[axis]),
    );
    const element = g.toReal(value.at(kept));
    return [at, adds ? g.ifLess(0, isLastAssigned(call, type, indices, kept), element, 0) : element];
  });
  const open = [...translation.loops.slice(depth), ...loops.map((index) => ({ index }))];
  translation.deferred.push({ variable, loops: open, isLive: translation.isLive, at: body[0], value: body[1] });
}

export function assign(statement: Assignment, scope: Scope): void {
  const { name, place, chained } = statement;
  const call = callAt(scope, place);
  const variable = scope.assignable(name, place);
  const { type, deferral } = variable;
  if (statement.indices.length === 0 && !deferral) {
    assignWhole(name, translate(statement.value, scope), place, scope);
    return;
  }
  const indices = translateIndices(statement.indices, type, scope);
  if (!indices.slice(0, chained).every(isScalar))
    throw unsupported(place, 'assignment through brackets that follow a multiple index');
  const part = indexedType(call, type, indices);
  const given = translate(deferral?.adds ? (incrementOf(statement) as Expression) : statement.value, scope);
  const isRepeated = deferral?.adds && isScalar(given) && !isScalar(part) && part.element !== 'int';
  const label = indices.length > 0 ? `this part of "${name}"` : `"${name}"`;
  const value = converted(call, label, part, isRepeated ? { ...part, at: () => given.at([]) } : given);
  if (deferral) defer(call, variable, indices, value);
  else
    variable.value = updated(call, variable.value ?? unsetValue(scope.g, type), indices, materialise(scope.g, value));
}
