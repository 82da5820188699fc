import { lookUp } from '../errors.ts';
import { splitDensityName } from './distribution.ts';
import { FAMILIES } from './families/index.ts';
import { FUNCTIONS } from './functions/index.ts';
import {
  BLOCKS,
  type Expression,
  type Loop,
  type Place,
  type Program,
  type Statement,
  unknownName,
  unsupported,
} from './syntax.ts';
import { expressionsIn, mapExpression, namesIn, partsOf, statementsIn } from './walk.ts';

/** Assigning to a variable cannot change what these give for it. */
const SIZE_FUNCTIONS = new Set(['size', 'num_elements', 'rows', 'cols', 'dims']);

/** Stan works out a loop's end again at each iteration, and the lab only once. */
function refuseMovingRange({ to, element, body }: Loop): void {
  const withoutSizes = (part: Expression): Expression =>
    part.kind === 'call' && SIZE_FUNCTIONS.has(part.name) ? { ...part, args: [] } : part;
  const read = namesIn([element?.value ?? mapExpression(to, withoutSizes)]);
  for (const statement of statementsIn([body])) {
    if (statement.kind === 'assignment' && read.has(statement.name))
      throw unsupported(statement.place, `assigning "${statement.name}" in a loop whose range reads it`);
  }
}

/** Refuses the first name or statement that the lab lacks, in the blocks and the functions that they call. It needs no data. */
export function refuseUnsupported(program: Program): void {
  const pending: (readonly Statement[])[] = BLOCKS.map((name) => program[name]?.body ?? []);
  function follow(name: string): boolean {
    const [family] = splitDensityName(name);
    const called = (program.functions ?? []).filter(
      (own) => own.name === name || (family && splitDensityName(own.name)[0] === family),
    );
    pending.push(...called.map(({ body }) => body).filter((body) => !pending.includes(body)));
    return called.length > 0;
  }
  function requireKnown(name: string, place: Place): void {
    const [family] = splitDensityName(name);
    if (follow(name) || lookUp<unknown>(family ? FAMILIES : FUNCTIONS, family ?? name)) return;
    throw family
      ? unknownName(place, 'distribution', family, FAMILIES)
      : unknownName(place, 'function', name, FUNCTIONS);
  }
  for (const body of pending) {
    for (const statement of statementsIn(body)) {
      if (statement.kind === 'unsupported') throw unsupported(statement.place, statement.construct);
      if (statement.kind === 'for') refuseMovingRange(statement);
      if (statement.kind === 'tilde') requireKnown(`${statement.distribution}_lpdf`, statement.place);
      for (const part of partsOf(expressionsIn(statement)))
        if (part.kind === 'call') requireKnown(part.name, part.place);
    }
  }
}
