import { lookUp } from '../errors.ts';
import type { Node } from '../ir/node.ts';
import type { Domain } from './domain.ts';
import type { Ends, Family, Use } from './families/family.ts';
import { FAMILIES } from './families/index.ts';
import { type Place, ProgramError, unknownName, unsupported } from './syntax.ts';
import type { Call, Translation } from './translation.ts';
import { isScalar, scalar, type Value } from './value.ts';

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
    if (!family) throw unknownName(place, 'distribution', name, FAMILIES);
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
    return this.family.logDensity(this.use, variate, this.args, knownNoise);
  }

  logMass(ends: Ends, variate?: Value): Node {
    const { name, place } = this.use;
    if (!this.family.logMass) throw unsupported(place, `the distribution function of ${name}`);
    if (this.support.integer && [ends.lower, ends.upper].some((end) => end && end.element !== 'int'))
      throw new ProgramError(place, `${name} is discrete, so its distribution function takes ints.`);
    return this.family.logMass(this.use, this.args, ends, variate);
  }

  /** What truncation takes off the density. It also requires the variate to lie between the ends. */
  logTruncatedMass(variate: Value, lower?: Value, upper?: Value): Node {
    const { g, translation, place } = this.use;
    if ([lower, upper].some((end) => end && !isScalar(end)))
      throw new ProgramError(place, 'the ends of a truncation must be numbers.');
    g.sum(variate.shape, (at) => {
      if (lower) translation.requireAtMost(lower.at([]), variate.at(at), place, 'the outcome is below its truncation.');
      if (upper) translation.requireAtMost(variate.at(at), upper.at([]), place, 'the outcome is above its truncation.');
      return g.real(0);
    });
    return this.logMass({ lower, upper }, variate);
  }

  /** Turns noise of the family's kind into a draw, as reals. */
  draw(noise: Value): Value {
    if (!this.family.draw) throw new ProgramError(this.use.place, `the lab cannot draw from ${this.use.name}.`);
    return this.family.draw(this.use, noise, this.args);
  }
}

/** The family in the name of a call such as normal_lpdf, and the suffix. */
export function splitDensityName(name: string): [family?: string, suffix?: string] {
  const [, family, suffix] = /^(.+)_(lu?p[dm]f|lcdf|lccdf|cdf)$/.exec(name) ?? [];
  return [family, suffix];
}

/** Answers for such calls. */
export function callDistribution(
  name: string,
  [variate, ...args]: readonly Value[],
  { g, translation, place }: Call,
): Value | undefined {
  const [family, suffix] = splitDensityName(name);
  if (!family || !variate) return undefined;
  const distribution = new Distribution(translation, family, args, place);
  if (!suffix?.endsWith('cdf')) return scalar(distribution.logDensity(variate));
  const logMass = distribution.logMass(
    suffix === 'lccdf' ? { lower: variate, excludesLower: true } : { upper: variate },
  );
  return scalar(suffix === 'cdf' ? g.exp(logMass) : logMass);
}
