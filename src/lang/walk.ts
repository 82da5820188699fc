import type { Expression, Statement } from './syntax.ts';

/** The statements, and all those inside them. */
export function statementsIn(body: readonly Statement[]): Statement[] {
  return body.flatMap((statement) => {
    if (statement.kind === 'block') return [statement, ...statementsIn(statement.body)];
    return statement.kind === 'for' ? [statement, ...statementsIn([statement.body])] : [statement];
  });
}

/** A statement's own expressions, without those of statements inside it. */
export function expressionsIn(statement: Statement): Expression[] {
  switch (statement.kind) {
    case 'declaration':
      return [...statement.sizes, statement.lower, statement.upper, statement.initial].filter(
        (part) => part !== undefined,
      );
    case 'tilde':
      return [statement.variate, ...statement.args];
    case 'for':
      return [statement.from, statement.to];
    case 'block':
      return [];
    default:
      return [statement.value];
  }
}

/** Rebuilds an expression from the leaves up. */
export function mapExpression(expression: Expression, change: (part: Expression) => Expression): Expression {
  const map = (part: Expression): Expression => mapExpression(part, change);
  switch (expression.kind) {
    case 'unary':
      return change({ ...expression, operand: map(expression.operand) });
    case 'binary':
      return change({ ...expression, left: map(expression.left), right: map(expression.right) });
    case 'call':
      return change({ ...expression, args: expression.args.map(map) });
    case 'index':
      return change({ ...expression, operand: map(expression.operand), indices: expression.indices.map(map) });
    default:
      return change(expression);
  }
}

/** The variables that these expressions read. */
export function namesIn(expressions: readonly Expression[]): Set<string> {
  const names = new Set<string>();
  for (const expression of expressions) {
    mapExpression(expression, (part) => {
      if (part.kind === 'name') names.add(part.name);
      return part;
    });
  }
  return names;
}
