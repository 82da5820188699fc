import { lookUp } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { type Expression, ProgramError, unsupported } from './syntax.ts';
import type { TokenReader } from './tokens.ts';

// Higher binds tighter, in the order of the Stan reference manual's operator table.
const PRECEDENCE: Readonly<Record<string, number>> = {
  '||': 1,
  '&&': 2,
  '==': 3,
  '!=': 3,
  '<': 4,
  '<=': 4,
  '>': 4,
  '>=': 4,
  '+': 5,
  '-': 5,
  '*': 6,
  '/': 6,
  '%': 6,
  '.*': 6,
  './': 6,
  '%/%': 7,
  '\\': 7,
  '^': 9,
  '.^': 9,
};
const PREFIX_PRECEDENCE = 8;
const INT_MAX = 2 ** 31 - 1;

export function parseExpression(reader: TokenReader): Expression {
  const condition = parseBinary(reader, 1);
  const { place } = reader.peek();
  if (!reader.accept('?')) return condition;
  const yes = reader.nested(() => parseExpression(reader));
  reader.expect(':');
  const no = reader.nested(() => parseExpression(reader));
  return withDepth({ kind: 'conditional', condition, yes, no, place }, [condition, yes, no]);
}

/** Inside `<lower=…>` there are no comparisons, so that the closing `>` ends it. */
export function parseBound(reader: TokenReader): Expression {
  return parseBinary(reader, PRECEDENCE['+']);
}

/** An expression, or a range with either end left out. An empty index is the whole range. */
function parseIndex(reader: TokenReader): Expression {
  const { place } = reader.peek();
  const end = (): Expression | undefined =>
    [':', ',', ']'].includes(reader.peek().text) ? undefined : parseExpression(reader);
  const from = end();
  if (!reader.accept(':')) return from ?? { kind: 'slice', place };
  const to = end();
  return withDepth(
    { kind: 'slice', from, to, place },
    [from, to].filter((part) => part !== undefined),
  );
}

/** Reads a comma-separated list, and the bracket that closes it. */
export function parseList(
  reader: TokenReader,
  close: string,
  parseItem: (reader: TokenReader) => Expression = parseExpression,
): Expression[] {
  const items: Expression[] = [];
  while (!reader.accept(close)) {
    // A density's variate is set apart by a bar: normal_lpdf(y | mu, sigma), or std_normal_lpdf(y |).
    const hasBar = items.length === 1 && reader.accept('|');
    if (hasBar && reader.accept(close)) break;
    if (items.length > 0 && !hasBar && !reader.accept(',')) throw reader.expected(`"," or "${close}"`);
    items.push(reader.nested(() => parseItem(reader)));
  }
  return items;
}

const depths = new WeakMap<Expression, number>();

function withDepth(expression: Expression, parts: readonly Expression[]): Expression {
  const depth = 1 + parts.reduce((deepest, part) => Math.max(deepest, depths.get(part) ?? 0), 0);
  if (depth > LIMITS.expressionDepth) {
    const limit = formatCount(LIMITS.expressionDepth);
    throw new ProgramError(expression.place, `this expression chains more than the limit of ${limit} operators.`);
  }
  depths.set(expression, depth);
  return expression;
}

function parseBinary(reader: TokenReader, weakest: number): Expression {
  let left = parsePrefix(reader);
  for (;;) {
    const { text: operator, place } = reader.peek();
    const precedence = lookUp(PRECEDENCE, operator) ?? 0;
    if (precedence < weakest) return left;
    reader.next();
    const right = operator.endsWith('^')
      ? reader.nested(() => parseBinary(reader, precedence))
      : parseBinary(reader, precedence + 1);
    left = withDepth({ kind: 'binary', operator, left, right, place }, [left, right]);
  }
}

function parsePrefix(reader: TokenReader): Expression {
  const { text: operator, place } = reader.peek();
  if (!['-', '+', '!'].some((prefix) => reader.accept(prefix))) return parsePostfix(reader);
  const operand = reader.nested(() => parseBinary(reader, PREFIX_PRECEDENCE));
  return withDepth({ kind: 'unary', operator, operand, place }, [operand]);
}

function parsePostfix(reader: TokenReader): Expression {
  let operand = parsePrimary(reader);
  for (;;) {
    const { place } = reader.peek();
    if (reader.accept("'")) {
      operand = withDepth({ kind: 'unary', operator: "'", operand, place }, [operand]);
    } else if (reader.accept('[')) {
      const indices = parseList(reader, ']', parseIndex);
      operand = withDepth({ kind: 'index', operand, indices, place }, [operand, ...indices]);
    } else {
      return operand;
    }
  }
}

function parsePrimary(reader: TokenReader): Expression {
  const { kind, text, place } = reader.peek();
  if (kind === 'number') {
    reader.next();
    const integer = /^\d+$/.test(text);
    const value = Number(text);
    if (value > (integer ? INT_MAX : Number.MAX_VALUE)) {
      throw new ProgramError(place, `${text} is too large for ${integer ? 'an int' : 'a real'}.`);
    }
    return { kind: 'number', value, integer, place };
  }
  if (kind === 'name') {
    reader.next();
    if (!reader.accept('(')) return { kind: 'name', name: text, place };
    const args = parseList(reader, ')');
    return withDepth({ kind: 'call', name: text, args, place }, args);
  }
  if (reader.accept('[') || reader.accept('{')) {
    const items = parseList(reader, text === '[' ? ']' : '}');
    return withDepth({ kind: 'list', isArray: text === '{', items, place }, items);
  }
  if (!reader.accept('(')) throw reader.expected('an expression');
  const inner = reader.nested(() => parseExpression(reader));
  if (reader.peek().text === ',') throw unsupported(place, 'a tuple');
  reader.expect(')');
  return inner;
}
