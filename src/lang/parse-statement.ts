import { parseDeclarations, startsDeclaration } from './parse-declaration.ts';
import { parseExpression, parseList } from './parse-expression.ts';
import {
  type Assignment,
  type Expression,
  type Place,
  ProgramError,
  type Statement,
  type Tilde,
  unsupported,
} from './syntax.ts';
import type { TokenReader } from './tokens.ts';

const ASSIGNMENTS = new Set(['=', '+=', '-=', '*=', '/=', '.*=', './=']);

export function parseBody(reader: TokenReader): Statement[] {
  reader.expect('{');
  const body: Statement[] = [];
  while (!reader.accept('}')) {
    const { kind, text } = reader.peek();
    if (kind === 'end') throw reader.expected('"}"');
    body.push(...(startsDeclaration(text) ? parseDeclarations(reader) : [parseStatement(reader)]));
  }
  return body;
}

function parseNested(reader: TokenReader): Statement {
  return reader.nested(() => parseStatement(reader));
}

function parseCondition(reader: TokenReader): Expression {
  reader.expect('(');
  const condition = parseExpression(reader);
  reader.expect(')');
  return condition;
}

/** Passes over the rest of a statement, and returns the text in its strings. */
function skipStatement(reader: TokenReader): string {
  const strings: string[] = [];
  while (!reader.accept(';')) {
    if (reader.peek().kind === 'end') throw reader.expected('";"');
    const { kind, text } = reader.next();
    if (kind === 'string') strings.push(text.slice(1, -1));
  }
  return strings.join('… ');
}

function parseStatement(reader: TokenReader): Statement {
  const { text, place } = reader.peek();
  const refused: Statement = { kind: 'unsupported', place, construct: `the statement "${text}"` };
  if (text === '{') return { kind: 'block', place, body: reader.nested(() => parseBody(reader)) };
  if (reader.accept(';')) return { kind: 'block', place, body: [] };
  if (reader.accept('for')) return parseFor(reader, place);
  if (reader.accept('if')) {
    const [condition, yes] = [parseCondition(reader), parseNested(reader)];
    return {
      kind: 'if',
      place,
      condition,
      yes,
      no: reader.accept('else') ? parseNested(reader) : { kind: 'block', place, body: [] },
    };
  }
  if (reader.accept('while')) {
    parseCondition(reader);
    parseNested(reader);
    return refused;
  }
  if (text === 'reject' || text === 'fatal_error') return { kind: 'reject', place, message: skipStatement(reader) };
  if (['break', 'continue', 'print'].includes(text) || (text === 'jacobian' && reader.peek(1).text === '+=')) {
    skipStatement(reader);
    return refused;
  }
  if (text === 'profile' && reader.peek(2).kind === 'string') {
    for (const _ of ['profile', '(', 'its name']) reader.next();
    reader.expect(')');
    return parseNested(reader);
  }
  const statement = parseSimpleStatement(reader, place);
  reader.expect(';');
  return statement;
}

function parseFor(reader: TokenReader, place: Place): Statement {
  reader.expect('(');
  const name = reader.name('a loop variable').text;
  reader.expect('in');
  const from = parseExpression(reader);
  const to = reader.accept(':') ? parseExpression(reader) : undefined;
  reader.expect(')');
  const body = parseNested(reader);
  if (to) return { kind: 'for', place, name, from, to, body };
  // No program can spell these two names.
  const counter = `the place of ${name}`;
  const operand: Expression = { kind: 'call', name: 'the elements', args: [from], place };
  return {
    kind: 'for',
    place,
    name: counter,
    from: { kind: 'number', value: 1, integer: true, place },
    to: { kind: 'call', name: 'size', args: [operand], place },
    element: { name, value: { kind: 'index', operand, indices: [{ kind: 'name', name: counter, place }], place } },
    body,
  };
}

function parseTilde(reader: TokenReader, variate: Expression): Tilde {
  const { text: distribution, place } = reader.name('a distribution');
  reader.expect('(');
  const tilde: Tilde = { kind: 'tilde', place, variate, distribution, args: parseList(reader, ')') };
  if (!reader.accept('T')) return tilde;
  reader.expect('[');
  const [lower, upper] = [',', ']'].map((after) => {
    const end = reader.peek().text === after ? undefined : parseExpression(reader);
    reader.expect(after);
    return end;
  });
  return { ...tilde, truncation: { lower, upper } };
}

function partOf(target: Expression): Pick<Assignment, 'name' | 'indices' | 'chained'> {
  if (target.kind === 'name') return { name: target.name, indices: [], chained: 0 };
  if (target.kind !== 'index')
    throw new ProgramError(target.place, 'only a variable, or a part of one, can be assigned.');
  const { name, indices } = partOf(target.operand);
  return { name, indices: [...indices, ...target.indices], chained: indices.length };
}

function parseSimpleStatement(reader: TokenReader, place: Place): Statement {
  if (reader.accept('return'))
    return { kind: 'return', place, value: reader.peek().text === ';' ? undefined : parseExpression(reader) };
  if (reader.accept('target')) {
    reader.expect('+=');
    return { kind: 'increment', place, value: parseExpression(reader) };
  }
  const left = parseExpression(reader);
  if (reader.accept('~')) return parseTilde(reader, left);
  if (left.kind === 'call' && reader.peek().text === ';') return { kind: 'call', place, value: left };
  if (left.kind === 'binary' && left.operator === '<') throw unsupported(left.place, 'assignment with "<-"');
  if (!ASSIGNMENTS.has(reader.peek().text)) throw reader.expected('"~" or "="');
  const operator = reader.next().text.slice(0, -1);
  const right = parseExpression(reader);
  const value: Expression = operator ? { kind: 'binary', operator, left, right, place } : right;
  return { kind: 'assignment', place, ...partOf(left), target: left, value };
}
