import { lookUp } from '../errors.ts';
import { rangeOfDifference } from '../ir/integers.ts';
import type { Node } from '../ir/node.ts';
import { retyped, stack } from './containers.ts';
import { callDistribution } from './distribution.ts';
import { FUNCTIONS } from './functions/index.ts';
import { applyIndices, type Run, runOf } from './indexing.ts';
import { choose, not, truthOf } from './logic.ts';
import { applyBinary, elementwise, transpose } from './operators.ts';
import { holdsInts } from './promotion.ts';
import type { Scope } from './scope.ts';
import { type Expression, type Place, ProgramError, unknownName } from './syntax.ts';
import type { Call } from './translation.ts';
import { describeType, isScalar, materialise, sameShape, scalar, type Type, type Value, VOID } from './value.ts';

type Of<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export function callAt({ g, translation }: Scope, place: Place): Call {
  return { g, translation, place };
}

/** Checks an expression's types and translates it. */
export function translate(expression: Expression, scope: Scope): Value {
  const value = translateParts(expression, scope);
  if (!isScalar(value)) return value;
  // Scalars are worked out at once, so that their faults are found even if nothing reads them.
  const node = value.at([]);
  if (expression.kind === 'index' && node.kind === 'constant' && Number.isNaN(node.value))
    scope.translation.forbid(scope.g.real(1), expression.place, 'this element is used before it is given a value.');
  return scalar(node);
}

export function translateCondition(expression: Expression, scope: Scope): Node {
  const value = translate(expression, scope);
  if (!isScalar(value))
    throw new ProgramError(expression.place, `a condition must be one number, not ${describeType(value)}.`);
  return scope.translation.settled(truthOf(scope.g, value.at([])));
}

export function translateInt(expression: Expression, scope: Scope): Node {
  const value = translate(expression, scope);
  if (isScalar(value) && value.element === 'int') return scope.translation.settled(value.at([]));
  throw new ProgramError(expression.place, `the end of a range must be an int, not ${describeType(value)}.`);
}

/** How many ints there are from one to another, as a constant where the ends move together. */
export function countBetween({ g, translation }: Scope, from: Node, to: Node): Node {
  const [least, most] = rangeOfDifference(to, from);
  return least === most ? g.int(least + 1) : translation.settled(g.add(g.sub(to, from), 1));
}

function translateSlice({ from, to, place }: Of<'slice'>, extent: number, scope: Scope): Run {
  const [first, last] = [
    from ? translateInt(from, scope) : scope.g.int(1),
    to ? translateInt(to, scope) : scope.g.int(extent),
  ];
  return runOf(callAt(scope, place), first, scope.translation.size(scalar(countBetween(scope, first, last)), place));
}

export function translateIndices(indices: readonly Expression[], { shape }: Type, scope: Scope): Value[] {
  return indices.map((index, axis) =>
    index.kind === 'slice' ? translateSlice(index, shape[axis] ?? 0, scope) : translate(index, scope),
  );
}

function translateConditional({ condition, yes, no, place }: Of<'conditional'>, scope: Scope): Value {
  const { g, translation } = scope;
  const truth = translateCondition(condition, scope);
  if (truth.kind === 'constant') {
    const [taken, other] = truth.value > 0 ? [yes, no] : [no, yes];
    const value = translate(taken, scope);
    return value.element === 'int' && !holdsInts(other, scope) ? retyped(g, 'real', value) : value;
  }
  const a = translation.where(truth, () => materialise(g, translate(yes, scope)));
  const b = translation.where(not(g, truth), () => materialise(g, translate(no, scope)));
  const chosen =
    sameShape(a, b) &&
    elementwise(
      [a, b],
      (first, second) =>
        choose(
          g,
          truth,
          () => first,
          () => second,
        ),
      true,
    );
  if (!chosen) throw new ProgramError(place, `the two sides of "?" differ: ${describeType(a)} and ${describeType(b)}.`);
  return chosen;
}

/** The right side of && and || counts only where the left has not settled it. */
function translateLogical({ operator, left, right }: Of<'binary'>, scope: Scope): Value {
  const { g, translation } = scope;
  const first = translateCondition(left, scope);
  const isOpen = operator === '&&' ? first : not(g, first);
  return scalar(
    g.toInteger(
      choose(
        g,
        isOpen,
        () => translation.where(isOpen, () => translateCondition(right, scope)),
        () => first,
      ),
    ),
  );
}

function translateParts(expression: Expression, scope: Scope): Value {
  const { g, translation } = scope;
  const { place } = expression;
  const part = (inner: Expression): Value => translate(inner, scope);
  switch (expression.kind) {
    case 'number':
      return scalar(expression.integer ? g.int(expression.value) : g.real(expression.value));
    case 'name':
      return scope.read(expression.name, place);
    case 'unary': {
      if (expression.operator === '!')
        return scalar(g.toInteger(not(g, translateCondition(expression.operand, scope))));
      const operand = part(expression.operand);
      if (expression.operator === "'") return transpose(operand, place);
      return expression.operator === '-'
        ? { element: operand.element, shape: operand.shape, at: (indices) => g.neg(operand.at(indices)) }
        : operand;
    }
    case 'binary':
      if (['&&', '||'].includes(expression.operator)) return translateLogical(expression, scope);
      return applyBinary(translation, expression.operator, part(expression.left), part(expression.right), place);
    case 'conditional':
      return translateConditional(expression, scope);
    case 'index': {
      const operand = part(expression.operand);
      return applyIndices(callAt(scope, place), operand, translateIndices(expression.indices, operand, scope));
    }
    case 'slice':
      throw new ProgramError(place, 'a range can only be an index.');
    case 'list':
      return stack(callAt(scope, place), expression.items.map(part), expression.isArray);
    case 'call': {
      const result = translateCall(expression, scope);
      if (result === VOID) throw new ProgramError(place, `"${expression.name}" is void, so it has no value.`);
      return result;
    }
  }
}

export function translateCall({ name, args: given, place }: Of<'call'>, scope: Scope): Value {
  const call = callAt(scope, place);
  const builtin = lookUp(FUNCTIONS, name);
  const args = given.map((arg) => translate(arg, scope));
  const found = scope.translation.callOwn?.(name, args, call) ?? callDistribution(name, args, call);
  if (found) return found;
  if (!builtin) throw unknownName(place, 'function', name, FUNCTIONS);
  const result = builtin.arity.includes(args.length) ? builtin.apply(call, ...args) : undefined;
  if (!result) throw new ProgramError(place, `${name} cannot take (${args.map(describeType).join(', ')}).`);
  return result;
}
