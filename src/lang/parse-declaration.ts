import { lookUp } from '../errors.ts';
import { parseBound, parseExpression, parseList } from './parse-expression.ts';
import {
  type Declaration,
  type ElementType,
  type Expression,
  ProgramError,
  STRUCTURES,
  type Structure,
  unsupported,
} from './syntax.ts';
import type { TokenReader } from './tokens.ts';
import { ELEMENT_RANK } from './value.ts';

const REFUSED_TYPES = new Set(
  'sum_to_zero_matrix row_stochastic_matrix column_stochastic_matrix complex complex_vector complex_row_vector complex_matrix tuple'.split(
    ' ',
  ),
);
const TRANSFORMS = ['lower', 'upper', 'offset', 'multiplier'] as const;
type Transforms = Partial<Record<(typeof TRANSFORMS)[number], Expression>>;

export function startsDeclaration(word: string): boolean {
  return (
    word === 'array' ||
    REFUSED_TYPES.has(word) ||
    (lookUp(ELEMENT_RANK, word) ?? lookUp(STRUCTURES, word)) !== undefined
  );
}

function parseSizes(reader: TokenReader): Expression[] {
  reader.expect('[');
  return parseList(reader, ']');
}

function parseTransforms(reader: TokenReader): Transforms {
  const transforms: Transforms = {};
  if (!reader.accept('<')) return transforms;
  do {
    const { text, place } = reader.peek();
    const name = TRANSFORMS.find((known) => known === text);
    if (!name) throw reader.expected('"lower", "upper", "offset" or "multiplier"');
    if (transforms[name]) throw new ProgramError(place, `"${name}" is given twice.`);
    reader.next();
    reader.expect('=');
    transforms[name] = parseBound(reader);
    if ((transforms.lower || transforms.upper) && (transforms.offset || transforms.multiplier))
      throw new ProgramError(place, 'a variable takes bounds, or an offset and a multiplier, but not both.');
  } while (reader.accept(','));
  reader.expect('>');
  return transforms;
}

export function parseDeclarations(reader: TokenReader): Declaration[] {
  const arraySizes = reader.accept('array') ? parseSizes(reader) : [];
  const type = reader.name('a type');
  const structure = lookUp(STRUCTURES, type.text) && (type.text as Structure);
  const element = structure ? STRUCTURES[structure] : (type.text as ElementType);
  const rank = lookUp(ELEMENT_RANK, element);
  if (rank === undefined) throw unsupported(type.place, `the type "${type.text}"`);
  const transforms = structure ? {} : parseTransforms(reader);
  if (element === 'int' && (transforms.offset || transforms.multiplier))
    throw new ProgramError(type.place, 'an int takes no offset or multiplier.');
  const ownSizes = rank > 0 ? parseSizes(reader) : [];
  const isSquare =
    rank === 2 && structure !== undefined && (structure !== 'cholesky_factor_cov' || ownSizes.length === 1);
  if (ownSizes.length !== (isSquare ? 1 : rank)) {
    throw new ProgramError(type.place, `a ${type.text} takes ${rank === 1 || isSquare ? 'one size' : 'two sizes'}.`);
  }
  const shared = {
    element,
    structure,
    sizes: [...arraySizes, ...ownSizes, ...(isSquare ? ownSizes : [])],
    ...transforms,
  };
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
