import { suggest } from '../errors.ts';
import { parseExpression } from './parse-expression.ts';
import { parseBody } from './parse-statement.ts';
import {
  BLOCKS,
  type BlockName,
  type Expression,
  type Program,
  ProgramError,
  type Signature,
  type UserFunction,
  unsupported,
} from './syntax.ts';
import { TokenReader } from './tokens.ts';

export function parseProgram(source: string): Program {
  const reader = new TokenReader(source);
  const program: Program = {};
  while (reader.peek().kind !== 'end') {
    const { text, place } = reader.name('the name of a block');
    const name = reader.peek().kind === 'name' ? `${text} ${reader.next().text}` : text;
    if (name === 'functions') {
      program.functions = [...(program.functions ?? []), ...parseFunctions(reader)];
      continue;
    }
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

function parseSignature(reader: TokenReader): Signature {
  let arrayRank = 0;
  if (reader.accept('array')) {
    reader.expect('[');
    do arrayRank++;
    while (reader.accept(','));
    reader.expect(']');
  }
  const { text: element, place } = reader.name('a type');
  if (element === 'tuple') throw unsupported(place, 'the type "tuple"');
  return { element, arrayRank };
}

function parseFunctions(reader: TokenReader): UserFunction[] {
  const functions: UserFunction[] = [];
  reader.expect('{');
  while (!reader.accept('}')) {
    const returns = parseSignature(reader);
    const { text: name, place } = reader.name('the name of a function');
    const parameters: UserFunction['parameters'][number][] = [];
    reader.expect('(');
    while (!reader.accept(')')) {
      if (parameters.length > 0) reader.expect(',');
      reader.accept('data');
      parameters.push({ ...parseSignature(reader), name: reader.name('the name of an argument').text });
    }
    // A declaration ahead of the definition says nothing more.
    if (!reader.accept(';')) functions.push({ name, place, returns, parameters, body: parseBody(reader) });
  }
  return functions;
}
