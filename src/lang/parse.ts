import { lookUp, suggest } from '../errors.ts';
import { parseExpression, parseList } from './parse-expression.ts';
import {
  BLOCKS,
  type BlockName,
  type Declaration,
  type ElementType,
  type Expression,
  type Program,
  ProgramError,
  type Statement,
  unsupported,
} from './syntax.ts';
import { TokenReader } from './tokens.ts';
import { ELEMENT_RANK } from './value.ts';

const REFUSED_STATEMENTS = new Set('if else while break continue return print reject fatal_error profile'.split(' '));
const REFUSED_TYPES = new Set(
  `simplex unit_vector sum_to_zero_vector sum_to_zero_matrix ordered positive_ordered cholesky_factor_corr
   cholesky_factor_cov corr_matrix cov_matrix row_stochastic_matrix column_stochastic_matrix complex complex_vector
   complex_row_vector complex_matrix tuple`.split(/\s+/),
);
const ASSIGNMENTS = new Set(['=', '+=', '-=', '*=', '/=', '.*=', './=']);

export function parseProgram(source: string): Program {
  const reader = new TokenReader(source);
  const program: Program = {};
  while (reader.peek().kind !== 'end') {
    const { text, place } = reader.name('the name of a block');
    const name = reader.peek().kind === 'name' ? `${text} ${reader.next().text}` : text;
    if (name === 'functions') throw unsupported(place, 'the functions block');
    if (name === 'generated quantities') {
      skipBlock(reader);
      continue;
    }
    if (!isBlockName(name)) throw new ProgramError(place, `unknown block "${name}".${suggest(name, BLOCKS)}`);
    if (program[name]) throw new ProgramError(place, `the ${name} block appears twice.`);
    program[name] = { place, body: parseBody(reader) };
  }
  return program;
}

/** Reads text that holds one expression and nothing else. */
export function parseFormula(source: string): Expression {
  const reader = new TokenReader(source);
  const expression = parseExpression(reader);
  if (reader.peek().kind !== 'end') throw reader.expected('an operator');
  return expression;
}

function isBlockName(name: string): name is BlockName {
  return (BLOCKS as readonly string[]).includes(name);
}

function skipBlock(reader: TokenReader): void {
  reader.expect('{');
  for (let depth = 1; depth > 0; ) {
    if (reader.peek().kind === 'end') throw reader.expected('"}"');
    const { text } = reader.next();
    if (text === '{') depth++;
    if (text === '}') depth--;
  }
}

function parseBody(reader: TokenReader): Statement[] {
  reader.expect('{');
  const body: Statement[] = [];
  while (!reader.accept('}')) {
    const { kind, text, place } = reader.peek();
    if (kind === 'end') throw reader.expected('"}"');
    if (REFUSED_TYPES.has(text)) throw unsupported(place, `the type "${text}"`);
    if (text === 'array' || lookUp(ELEMENT_RANK, text) !== undefined) body.push(...parseDeclarations(reader));
    else body.push(parseStatement(reader));
  }
  return body;
}

function parseSizes(reader: TokenReader): Expression[] {
  reader.expect('[');
  return parseList(reader, ']');
}

function parseDeclarations(reader: TokenReader): Declaration[] {
  const arraySizes = reader.accept('array') ? parseSizes(reader) : [];
  const type = reader.name('a type');
  const rank = lookUp(ELEMENT_RANK, type.text);
  if (rank === undefined) throw unsupported(type.place, `the type "${type.text}"`);
  const bounds = parseBounds(reader);
  const ownSizes = rank > 0 ? parseSizes(reader) : [];
  if (ownSizes.length !== rank) {
    throw new ProgramError(type.place, `a ${type.text} takes ${rank === 1 ? 'one size' : 'two sizes'}.`);
  }
  const shared = { element: type.text as ElementType, sizes: [...arraySizes, ...ownSizes], ...bounds };
  const declarations: Declaration[] = [];
  do {
    const { text: name, place } = reader.name('a variable name');
    if (reader.peek().text === '[') {
      throw new ProgramError(place, `array sizes go before the type, as in "array[N] ${type.text} ${name};".`);
    }
    const initial = reader.accept('=') ? parseExpression(reader) : undefined;
    declarations.push({ kind: 'declaration', place, name, initial, ...shared });
  } while (reader.accept(','));
  reader.expect(';');
  return declarations;
}

function parseBounds(reader: TokenReader): Pick<Declaration, 'lower' | 'upper'> {
  const bounds: { lower?: Expression; upper?: Expression } = {};
  if (!reader.accept('<')) return bounds;
  do {
    const { text, place } = reader.peek();
    if (text === 'offset' || text === 'multiplier') throw unsupported(place, `"${text}"`);
    if (text !== 'lower' && text !== 'upper') throw reader.expected('"lower" or "upper"');
    if (bounds[text]) throw new ProgramError(place, `"${text}" is given twice.`);
    reader.next();
    reader.expect('=');
    bounds[text] = parseExpression(reader, true);
  } while (reader.accept(','));
  reader.expect('>');
  return bounds;
}

function parseStatement(reader: TokenReader): Statement {
  const { text, place } = reader.peek();
  if (REFUSED_STATEMENTS.has(text)) throw unsupported(place, `the statement "${text}"`);
  if (text === '{') return { kind: 'block', place, body: reader.nested(() => parseBody(reader)) };
  if (reader.accept(';')) return { kind: 'block', place, body: [] };
  if (text === 'for') return parseFor(reader);
  const statement = parseSimpleStatement(reader);
  reader.expect(';');
  return statement;
}

function parseFor(reader: TokenReader): Statement {
  const { place } = reader.next();
  reader.expect('(');
  const name = reader.name('a loop variable').text;
  reader.expect('in');
  const from = parseExpression(reader);
  if (reader.peek().text === ')') throw unsupported(place, 'a loop over the elements of a container');
  reader.expect(':');
  const to = parseExpression(reader);
  reader.expect(')');
  return { kind: 'for', place, name, from, to, body: reader.nested(() => parseStatement(reader)) };
}

function parseSimpleStatement(reader: TokenReader): Statement {
  const { place } = reader.peek();
  if (reader.accept('target')) {
    reader.expect('+=');
    return { kind: 'increment', place, value: parseExpression(reader) };
  }
  const left = parseExpression(reader);
  if (reader.accept('~')) {
    const distribution = reader.name('a distribution');
    reader.expect('(');
    const args = parseList(reader, ')');
    if (reader.peek().text === 'T') throw unsupported(reader.peek().place, 'truncation');
    return { kind: 'tilde', place: distribution.place, variate: left, distribution: distribution.text, args };
  }
  if (!ASSIGNMENTS.has(reader.peek().text)) throw reader.expected('"~" or "="');
  if (left.kind !== 'name') throw unsupported(place, 'assignment to part of a variable');
  const operator = reader.next().text.slice(0, -1);
  const right = parseExpression(reader);
  const value: Expression = operator ? { kind: 'binary', operator, left, right, place } : right;
  return { kind: 'assignment', place, name: left.name, value };
}
