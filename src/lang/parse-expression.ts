import { lookUp } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { type Expression, ProgramError, unsupported } from './syntax.ts';
import type { TokenReader } from './tokens.ts';

// Higher binds tighter, in the order of the Stan reference manual's operator table.
const PRECEDENCE: Readonly<Record<string, number>> = {
  '+': 1,
  '-': 1,
  '*': 2,
  '/': 2,
  '%': 2,
  '.*': 2,
  './': 2,
  '%/%': 3,
  '^': 5,
  '.^': 5,
};
const PREFIX_PRECEDENCE = 4;
const INT_MAX = 2 ** 31 - 1;

const REFUSED_OPERATORS = new Set(['<', '<=', '>', '>=', '==', '!=', '&&', '||', '?', '\\']);

/** Reads an expression. Inside `<lower=…>`, the closing `>` ends it. */
export function parseExpression(reader: TokenReader, inBounds = false): Expression {
  const expression = parseBinary(reader, 1);
  const { text, place } = reader.peek();
  if (REFUSED_OPERATORS.has(text) && !(inBounds && text === '>')) throw unsupported(place, `the operator "${text}"`);
  return expression;
}

/** Reads a comma-separated list, and the bracket that closes it. */
export function parseList(reader: TokenReader, close: string): Expression[] {
  const items: Expression[] = [];
  while (!reader.accept(close)) {
    // A density's variate is set apart by a bar: normal_lpdf(y | mu, sigma).
    const isSeparated = items.length === 0 || reader.accept(',') || (items.length === 1 && reader.accept('|'));
    const { text, place } = reader.peek();
    if (text === ':') throw unsupported(place, 'a slice');
    if (!isSeparated) throw reader.expected(`"," or "${close}"`);
    items.push(reader.nested(() => parseExpression(reader)));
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
  if (operator === '!') throw unsupported(place, 'the operator "!"');
  if (!reader.accept('-') && !reader.accept('+')) return parsePostfix(reader);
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
      const indices = parseList(reader, ']');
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
  if (text === '[') throw unsupported(place, 'a vector or matrix literal');
  if (text === '{') throw unsupported(place, 'an array literal');
  if (!reader.accept('(')) throw reader.expected('an expression');
  const inner = reader.nested(() => parseExpression(reader));
  reader.expect(')');
  return inner;
}
