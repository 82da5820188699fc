import { InputError, suggest } from '../errors.ts';
import { dot, type Nested, sum } from '../math/arrays.ts';
import { readNumbers } from '../model/data.ts';
import type { Variables } from '../model/model.ts';
import type { Gradient } from './gradients.ts';

/** Gradients from someone's own code, on the same noise. */
export interface Claim {
  readonly gradients: Variables;
  /** The label or id of the estimator that the code is meant to be. */
  readonly intended?: string;
  /** The largest relative error that counts as a match. */
  readonly tolerance: number;
}

export interface Distance {
  readonly estimator: string;
  /** For each parameter, the norm of the difference over the norm of the lab's gradient. */
  readonly errors: Readonly<Record<string, number>>;
  readonly error: number;
  /** The multiple of the lab's gradient that comes nearest, and the error that is left after it. */
  readonly scale: number | null;
  readonly errorAfterScaling: number;
}

export interface Comparison {
  readonly verdict: string;
  readonly matches: readonly string[];
  /** Nearest first. */
  readonly distances: readonly Distance[];
}

const flatten = (nested: Nested): number[] => (Array.isArray(nested) ? nested.flatMap(flatten) : [nested]);
const shapeOf = (nested: Nested): number[] => (Array.isArray(nested) ? [nested.length, ...shapeOf(nested[0])] : []);

/** Against a gradient that is exactly zero, the error is absolute. */
function errorOf(theirs: readonly number[], ours: readonly number[], scale = 1): number {
  const difference = theirs.map((value, n) => value - scale * ours[n]);
  return Math.sqrt(dot(difference, difference) / (scale ** 2 * dot(ours, ours) || 1));
}

function distanceTo(estimator: string, gradient: Gradient, theirs: ReadonlyMap<string, number[]>): Distance {
  const pairs = [...theirs].map(([name, values]) => ({ name, values, ours: flatten(gradient[name]) }));
  const errors = Object.fromEntries(pairs.map(({ name, values, ours }) => [name, errorOf(values, ours)]));
  const scale =
    sum(pairs.map(({ values, ours }) => dot(values, ours))) / sum(pairs.map(({ ours }) => dot(ours, ours))) || null;
  const error = Math.max(...Object.values(errors));
  const errorAfterScaling = scale ? Math.max(...pairs.map(({ values, ours }) => errorOf(values, ours, scale))) : error;
  return { estimator, errors, error, scale, errorAfterScaling };
}

function verdictOn(distances: readonly Distance[], { intended, tolerance }: Claim): string {
  const percent = (error: number): string => `${Number((100 * error).toPrecision(2))}%`;
  const labelsWhere = (test: (distance: Distance) => boolean): string =>
    distances
      .filter(test)
      .map(({ estimator }) => estimator)
      .join(' and ');
  const aim = distances.find(({ estimator }) => estimator === intended);
  const matches = labelsWhere(({ error }) => error <= tolerance);
  if (matches && (!aim || aim.error <= tolerance)) return `The gradients match ${matches}.`;
  const miss = aim ? `The gradients are ${percent(aim.error)} from ${intended}. ` : '';
  if (matches) return `${miss}They match ${matches}.`;
  const scaled = [...(aim ? [aim] : []), ...distances].find(({ errorAfterScaling }) => errorAfterScaling <= tolerance);
  if (scaled?.scale) {
    const hint =
      scaled.scale < 0 ? ' The lab gives ascent directions, and the gradient of a loss has the other sign.' : '';
    return `${miss}They are ${Number(scaled.scale.toPrecision(3))} times ${scaled.estimator}.${hint}`;
  }
  const byParameter = Object.keys(distances[0].errors).map((name) => {
    const own = ({ errors }: Distance): boolean => errors[name] <= tolerance;
    return `${name} matches ${aim && own(aim) ? intended : labelsWhere(own) || 'none'}`;
  });
  return `${miss}They match no estimator as a whole: ${byParameter.join('; ')}. The nearest is ${distances[0].estimator}, ${percent(distances[0].error)} away.`;
}

/** Says which of the lab's estimators some gradients match. */
export function compareGradients(claim: Claim, ours: Readonly<Record<string, Gradient>>): Comparison {
  const known: Gradient = Object.assign({}, ...Object.values(ours));
  const theirs = new Map(
    Object.entries(claim.gradients).map(([name, values]) => {
      if (!Object.hasOwn(known, name))
        throw new InputError(`compare.gradients: there is no parameter "${name}".${suggest(name, Object.keys(known))}`);
      return [
        name,
        [...readNumbers(values, { element: 'real', shape: shapeOf(known[name]) }, `compare.gradients.${name}`)],
      ];
    }),
  );
  if (theirs.size === 0) throw new InputError('compare.gradients: give the gradient in at least one parameter.');
  const distances = Object.entries(ours)
    .filter(([, gradient]) => [...theirs.keys()].every((name) => Object.hasOwn(gradient, name)))
    .map(([estimator, gradient]) => distanceTo(estimator, gradient, theirs))
    .sort((a, b) => a.error - b.error);
  const labels = distances.map(({ estimator }) => estimator);
  if (claim.intended !== undefined && !labels.includes(claim.intended)) {
    throw new InputError(
      `compare.intended: "${claim.intended}" has no gradient here to compare with.${suggest(claim.intended, labels)}`,
    );
  }
  const matches = distances.filter(({ error }) => error <= claim.tolerance).map(({ estimator }) => estimator);
  return { verdict: verdictOn(distances, claim), matches, distances };
}
