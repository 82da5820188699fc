import { lookUp, suggest } from '../errors.ts';
import type { Node } from '../ir/node.ts';
import { FAMILIES } from './families.ts';
import type { Domain, Family, Use } from './family.ts';
import type { Translation } from './scope.ts';
import { type Place, ProgramError } from './syntax.ts';
import { describeType, type Value } from './value.ts';

/** A family with its arguments, as one statement or call of a program uses it. */
export class Distribution {
  readonly family: Family;
  readonly support: Domain;
  private readonly use: Use;

  constructor(
    translation: Translation,
    name: string,
    private readonly args: readonly Value[],
    place: Place,
  ) {
    const family = lookUp(FAMILIES, name);
    if (!family)
      throw new ProgramError(
        place,
        `the distribution "${name}" is not supported.${suggest(name, Object.keys(FAMILIES))}`,
      );
    const wanted = family.parameters;
    if (args.length !== wanted.length) {
      throw new ProgramError(
        place,
        `${name} takes ${wanted.length} arguments (${wanted.join(', ')}), not ${args.length}.`,
      );
    }
    this.family = family;
    this.support = family.support(args);
    this.use = { g: translation.g, translation, name, place };
  }

  logDensity(variate: Value, knownNoise?: Value): Node {
    const { name, place } = this.use;
    if (this.support.integer && variate.element !== 'int') {
      throw new ProgramError(place, `the outcome of ${name} must be int, not ${describeType(variate)}.`);
    }
    return this.family.logDensity(this.use, variate, this.args, knownNoise);
  }

  /** Turns noise of the family's kind into a draw, as reals. */
  draw(noise: Value): Value {
    if (!this.family.draw) throw new ProgramError(this.use.place, `the lab cannot draw from ${this.use.name}.`);
    return this.family.draw(this.use, noise, this.args);
  }
}
