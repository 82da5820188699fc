// Whether an expression holds ints, told from its text. The side of `?:` that is not taken may have no value to look
// at, but its type still decides whether the other side is promoted.
import { lookUp } from '../errors.ts';
import { FUNCTIONS } from './functions/index.ts';
import type { Scope } from './scope.ts';
import type { Expression } from './syntax.ts';

const TRUTH_OPERATORS = new Set(['!', '<', '<=', '>', '>=', '==', '!=', '&&', '||']);

export function holdsInts(expression: Expression, scope: Scope): boolean {
  const all = (parts: readonly Expression[]): boolean => parts.every((part) => holdsInts(part, scope));
  switch (expression.kind) {
    case 'number':
      return expression.integer;
    case 'name':
      return scope.require(expression.name, expression.place).type.element === 'int';
    case 'unary':
      return TRUTH_OPERATORS.has(expression.operator) || all([expression.operand]);
    case 'binary': {
      const { operator, left, right } = expression;
      return TRUTH_OPERATORS.has(operator) || (!operator.endsWith('^') && all([left, right]));
    }
    case 'conditional':
      return all([expression.yes, expression.no]);
    case 'index':
      return all([expression.operand]);
    case 'slice':
      return true;
    case 'list':
      return expression.isArray && all(expression.items);
    case 'call': {
      const { name, args } = expression;
      const own = scope.translation.functions.filter((candidate) => candidate.name === name);
      const ofInts = own.filter(({ returns }) => returns.element === 'int');
      // Overloads that disagree are taken to follow their arguments.
      if (own.length > 0) return ofInts.length === own.length || (ofInts.length > 0 && all(args));
      const givesInts = lookUp(FUNCTIONS, name)?.givesInts;
      return givesInts === 'always' || (givesInts === 'from ints' && all(args));
    }
  }
}
