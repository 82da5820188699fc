import type { BlockName, Declaration, Expression, Program, Statement } from './syntax.ts';
import { ProgramError } from './syntax.ts';

function present<Item>(items: readonly (Item | undefined)[]): Item[] {
  return items.filter((item) => item !== undefined);
}

function childrenOf(statement: Statement): readonly Statement[] {
  if (statement.kind === 'block') return statement.body;
  if (statement.kind === 'if') return [statement.yes, statement.no];
  return statement.kind === 'for' ? [statement.body] : [];
}

/** The statements, and all those inside them. */
export function statementsIn(body: readonly Statement[]): Statement[] {
  return body.flatMap((statement) => [statement, ...statementsIn(childrenOf(statement))]);
}

export function contains(statement: Statement, kind: Statement['kind']): boolean {
  return statement.kind === kind || childrenOf(statement).some((child) => contains(child, kind));
}

/** The expressions that a statement reads, without those of statements inside it. */
export function expressionsIn(statement: Statement): Expression[] {
  switch (statement.kind) {
    case 'declaration': {
      const { sizes, lower, upper, offset, multiplier, initial } = statement;
      return present([...sizes, lower, upper, offset, multiplier, initial]);
    }
    case 'tilde':
      return present([statement.variate, ...statement.args, statement.truncation?.lower, statement.truncation?.upper]);
    case 'for':
      return [statement.from, statement.to];
    case 'if':
      return [statement.condition];
    case 'assignment':
      return [...statement.indices, statement.value];
    default:
      return 'value' in statement ? present([statement.value]) : [];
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
    case 'conditional':
      return change({
        ...expression,
        condition: map(expression.condition),
        yes: map(expression.yes),
        no: map(expression.no),
      });
    case 'slice':
      return change({
        ...expression,
        from: expression.from && map(expression.from),
        to: expression.to && map(expression.to),
      });
    case 'list':
      return change({ ...expression, items: expression.items.map(map) });
    default:
      return change(expression);
  }
}

/** These expressions, and all those inside them. */
export function partsOf(expressions: readonly Expression[]): Expression[] {
  const parts: Expression[] = [];
  for (const expression of expressions) mapExpression(expression, (part) => parts[parts.push(part) - 1]);
  return parts;
}

/** The variables that these expressions read. */
export function namesIn(expressions: readonly Expression[]): Set<string> {
  return new Set(partsOf(expressions).flatMap((part) => (part.kind === 'name' ? [part.name] : [])));
}

/** Whether two expressions are written alike, wherever they stand. */
export function areAlike(a: Expression, b: Expression): boolean {
  const spelling = (expression: Expression): string =>
    JSON.stringify(expression, (key, value) => (key === 'place' ? undefined : value));
  return spelling(a) === spelling(b);
}

export function declarationsIn(program: Program, block: BlockName): Declaration[] {
  return (program[block]?.body ?? []).map((statement) => {
    if (statement.kind === 'declaration' && !statement.initial) return statement;
    throw new ProgramError(statement.place, `the ${block} block holds only declarations, without values.`);
  });
}
