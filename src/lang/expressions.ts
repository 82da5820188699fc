import { lookUp, suggest } from '../errors.ts';
import { Distribution } from './distribution.ts';
import { FUNCTIONS } from './functions.ts';
import { applyBinary, applyIndices, transpose } from './operators.ts';
import type { Scope } from './scope.ts';
import { type Expression, type Place, ProgramError } from './syntax.ts';
import { describeType, isScalar, scalar, type Value } from './value.ts';

/** Checks an expression's types and translates it. */
export function translate(expression: Expression, scope: Scope): Value {
  const value = translateParts(expression, scope);
  // Scalars are worked out at once, so that their faults are found even if nothing reads them.
  return isScalar(value) ? scalar(value.at([])) : value;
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
      const operand = part(expression.operand);
      if (expression.operator === "'") return transpose(operand, place);
      return expression.operator === '-' ? { ...operand, at: (indices) => g.neg(operand.at(indices)) } : operand;
    }
    case 'binary':
      return applyBinary(translation, expression.operator, part(expression.left), part(expression.right), place);
    case 'index':
      return applyIndices(translation, part(expression.operand), expression.indices.map(part), place);
    case 'call':
      return translateCall(expression.name, expression.args.map(part), place, scope);
  }
}

function translateCall(name: string, args: readonly Value[], place: Place, { g, translation }: Scope): Value {
  const own = translation.callOwn?.(name, args, place);
  if (own) return own;
  const density = /^(.+)_lu?p[dm]f$/.exec(name);
  if (density && args.length > 0) {
    return scalar(new Distribution(translation, density[1], args.slice(1), place).logDensity(args[0]));
  }
  const builtin = lookUp(FUNCTIONS, name);
  if (!builtin)
    throw new ProgramError(place, `the function "${name}" is not supported.${suggest(name, Object.keys(FUNCTIONS))}`);
  const result = builtin.arity.includes(args.length) ? builtin.apply({ g, translation, place }, ...args) : undefined;
  if (!result) throw new ProgramError(place, `${name} cannot take (${args.map(describeType).join(', ')}).`);
  return result;
}
