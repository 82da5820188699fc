// Gaussian guides over the unconstrained latents, in declaration order, for a program that has no guide block.

import type { Node } from '../ir/node.ts';
import { Distribution } from '../lang/distribution.ts';
import type { Place } from '../lang/syntax.ts';
import type { Translation } from '../lang/translation.ts';
import { materialise, pack, positionsIn, scalar, storedIn, type Type, type Value } from '../lang/value.ts';
import { product, sum } from '../math/arrays.ts';
import type { GuideFamily } from './model.ts';
import type { NoiseSource } from './noise.ts';

/** The names of an automatic guide's parameters, in either family. */
export const GUIDE_VECTORS: readonly string[] = ['mean', 'logStd', 'lower', 'logDiag'];

/** Gives φ by name and size: its value, and the twin of it that log q reads. */
export type Learn = (name: string, size: number) => readonly [value: Value, twin: Value];

export interface AutomaticGuide {
  draw(noise: NoiseSource): { values: Value[]; logDensity: Node };
  /** Of values that the guide did not draw itself. */
  logDensity(values: readonly Value[]): Node;
}

/** Cuts a vector of all latents into one value for each. */
function cut({ g }: Translation, flat: Value, types: readonly Type[]): Value[] {
  let next = 0;
  return types.map((type) => {
    const start = next;
    next += product(type.shape);
    return { ...type, at: (at) => flat.at([g.add(g.offset(at, type.shape), start)]) };
  });
}

function meanField(translation: Translation, types: readonly Type[], learn: Learn, place: Place): AutomaticGuide {
  const { g } = translation;
  const size = sum(types.map(({ shape }) => product(shape)));
  const [mean, logStd] = [learn('mean', size), learn('logStd', size)].map((copies) =>
    copies.map((flat) => cut(translation, flat, types)),
  );
  const normal = (copy: number, latent: number, at: readonly Node[]): Distribution =>
    new Distribution(
      translation,
      'normal',
      [mean[copy][latent].at(at), g.exp(logStd[copy][latent].at(at))].map(scalar),
      place,
    );
  const logDensity = (values: readonly Value[]): Node =>
    g.total(
      values.map((value, latent) => g.sum(value.shape, (at) => normal(1, latent, at).logDensity(scalar(value.at(at))))),
    );
  return {
    logDensity,
    draw: (noise) => {
      const values = types.map((type, latent): Value => {
        const draws = noise.take('normal', type);
        return {
          ...type,
          at: (at) =>
            normal(0, latent, at)
              .draw(scalar(draws.at(at)))
              .at([]),
        };
      });
      return { values: values.map((value) => materialise(g, value)), logDensity: logDensity(values) };
    },
  };
}

function fullRank(translation: Translation, types: readonly Type[], learn: Learn, place: Place): AutomaticGuide {
  const { g } = translation;
  const size = sum(types.map(({ shape }) => product(shape)));
  const vector: Type = { element: 'vector', shape: [size] };
  const [mean, lower, logDiag] = [learn('mean', size), learn('lower', (size * (size - 1)) / 2), learn('logDiag', size)];
  const [drawing, scoring] = [0, 1].map((copy) => {
    const entry = ([i, j]: readonly Node[]): Node => {
      const inLower = g.add(g.apply('quotient', g.mul(i, g.sub(i, 1)), 2), j);
      return g.ifLess(j, i, lower[copy].at([g.toInteger(g.ifLess(j, i, inLower, 0))]), g.exp(logDiag[copy].at([i])));
    };
    return new Distribution(
      translation,
      'multi_normal_cholesky',
      [mean[copy], { element: 'matrix', shape: [size, size], at: entry }],
      place,
    );
  });
  return {
    logDensity: (values) => {
      const elements = values.flatMap((value) => positionsIn(g, value.shape).map(value.at));
      return scoring.logDensity(storedIn(g, vector, pack(g, elements)));
    },
    draw: (noise) => {
      const draws = noise.take('normal', vector);
      const flat = materialise(g, drawing.draw(draws));
      return { values: cut(translation, flat, types), logDensity: scoring.logDensity(flat, draws) };
    },
  };
}

/** The name of the one parameter of `points`. No program can declare it. */
export const CENTRE = 'the centre';

/** No distribution: each latent is a centre plus the noise, and the log weight is the model's own log density. */
function points(translation: Translation, types: readonly Type[], learn: Learn): AutomaticGuide {
  const { g } = translation;
  const size = sum(types.map(({ shape }) => product(shape)));
  const centres = cut(translation, learn(CENTRE, size)[0], types);
  return {
    logDensity: () => g.real(0),
    draw: (noise) => {
      const values = centres.map((centre) => {
        const deviation = noise.take('normal', centre);
        return materialise(g, { ...centre, at: (at) => g.add(centre.at(at), deviation.at(at)) });
      });
      return { values, logDensity: g.real(0) };
    },
  };
}

export const AUTOMATIC_GUIDES: Readonly<Record<GuideFamily | 'points', typeof meanField>> = {
  'mean-field': meanField,
  'full-rank': fullRank,
  points,
};
