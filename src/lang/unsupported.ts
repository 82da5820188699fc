import { lookUp } from '../errors.ts';
import { splitDensityName } from './distribution.ts';
import { FAMILIES } from './families/index.ts';
import { FUNCTIONS } from './functions/index.ts';
import { BLOCKS, type Place, type Program, type Statement, unknownName, unsupported } from './syntax.ts';
import { expressionsIn, partsOf, statementsIn } from './walk.ts';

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
      if (statement.kind === 'tilde') requireKnown(`${statement.distribution}_lpdf`, statement.place);
      for (const part of partsOf(expressionsIn(statement)))
        if (part.kind === 'call') requireKnown(part.name, part.place);
    }
  }
}
