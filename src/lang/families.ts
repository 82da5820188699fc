// The distributions. Densities keep every normalising constant, because the bounds estimate the log evidence.

import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { ANY, BINARY, type Family, NON_NEGATIVE, POSITIVE, PROBABILITY, type Use, univariate } from './family.ts';
import { invertLower, logSoftmax, lowerTriangle, timesVector } from './linear-algebra.ts';
import { absolute, sigmoid, softplus } from './numerics.ts';
import { applyIndices } from './operators.ts';
import { ProgramError } from './syntax.ts';
import { describeType, materialise, scalar, type Value } from './value.ts';

const HALF_LOG_TWO_PI = 0.5 * Math.log(2 * Math.PI);

function normalLogDensity(g: Graph, y: Node, location: Node, scale: Node): Node {
  const standardised = g.div(g.sub(y, location), scale);
  return g.sub(g.mul(-0.5, g.square(standardised)), g.add(g.log(scale), HALF_LOG_TWO_PI));
}

function normalDraw(g: Graph, noise: Node, location: Node, scale: Node): Node {
  return g.add(location, g.mul(scale, noise));
}

/** A choice of one class from 1 to C, given a way to get their log probabilities from the argument. */
function categorical(parameter: string, logProbabilitiesOf: (use: Use, vector: Value) => Value): Family {
  function logProbabilities(use: Use, [vector]: readonly Value[]): Value {
    if (vector.element === 'vector' && vector.shape.length === 1 && vector.shape[0] > 0)
      return logProbabilitiesOf(use, vector);
    throw new ProgramError(use.place, `${use.name} takes a vector, not ${describeType(vector)}.`);
  }
  return {
    parameters: [parameter],
    support: ([vector]) => ({ description: 'a class', atLeast: 1, atMost: vector.shape[0], integer: true }),
    noise: 'uniform',
    logDensity: (use, variate, args) => {
      const classes = logProbabilities(use, args);
      return use.g.sum(variate.shape, (at) =>
        applyIndices(use.translation, classes, [scalar(variate.at(at))], use.place).at([]),
      );
    },
    draw: (use, uniforms, args) => {
      const { g } = use;
      const classes = logProbabilities(use, args);
      // The last total is left out, so one that rounds to just under 1 cannot send a draw past the last class.
      const shape = [classes.shape[0] - 1];
      const upTo = ([last]: readonly Node[]): Node =>
        g.sum(classes.shape, ([c]) => g.ifLess(last, c, 0, g.exp(classes.at([c]))));
      const totals = materialise(g, { element: 'vector', shape, at: upTo });
      const passed = (uniform: Node): Node => g.sum(shape, (at) => g.ifLess(uniform, totals.at(at), 0, 1));
      return { ...uniforms, at: (at) => g.add(passed(uniforms.at(at)), 1) };
    },
  };
}

function choleskyArguments(
  { g, translation, name, place }: Use,
  variate: Value,
  [location, factor]: readonly Value[],
): [Value, Value] {
  const [size] = variate.shape;
  const types = [variate, location, factor].map(describeType);
  if (variate.shape.length !== 1 || `${location.shape}` !== `${size}` || types[2] !== `matrix[${size}, ${size}]`) {
    throw new ProgramError(
      place,
      `${name} needs two vectors and a square matrix of one size, not ${types.join(', ')}.`,
    );
  }
  const lower = lowerTriangle(g, factor);
  g.sum([size], ([i]) => {
    translation.requireLess(
      0,
      lower.at([i, i]),
      place,
      `the Cholesky factor of ${name} must have a positive diagonal.`,
    );
    return g.real(0);
  });
  return [location, lower];
}

const multiNormalCholesky: Family = {
  parameters: ['location', 'Cholesky factor'],
  support: () => ANY,
  noise: 'normal',
  // With y = m + L ε, the density's derivative in y, m and L is that of -(L⁻ᵀ ε)ᵀ (y - m - L ε) with ε held still.
  // That term is added with its value taken off again, so the inverse never has to be differentiated.
  logDensity: (use, variate, args, knownNoise) => {
    const { g } = use;
    const [location, lower] = choleskyArguments(use, variate, args);
    const inverse = invertLower(g, lower);
    const held = (vector: Value): Value => materialise(g, { ...vector, at: (at) => g.detach(vector.at(at)) });
    const deviation = materialise(g, { ...location, at: (at) => g.sub(variate.at(at), location.at(at)) });
    const noise = knownNoise ?? held(timesVector(g, inverse, deviation));
    const slope = held(timesVector(g, inverse, noise, true));
    const explained = timesVector(g, lower, noise);
    return g.sum(variate.shape, ([i]) => {
      const misfit = g.sub(deviation.at([i]), explained.at([i]));
      const value = g.sub(g.mul(-0.5, g.square(noise.at([i]))), g.add(g.log(lower.at([i, i])), HALF_LOG_TWO_PI));
      return g.sub(value, g.mul(slope.at([i]), g.sub(misfit, g.detach(misfit))));
    });
  },
  draw: (use, noise, args) => {
    const [location, lower] = choleskyArguments(use, noise, args);
    const spread = timesVector(use.g, lower, noise);
    return { ...noise, at: (at) => use.g.add(location.at(at), spread.at(at)) };
  },
};

export const FAMILIES: Readonly<Record<string, Family>> = {
  normal: univariate({
    support: ANY,
    parameters: { location: ANY, scale: POSITIVE },
    logDensity: normalLogDensity,
    noise: 'normal',
    draw: normalDraw,
  }),
  std_normal: univariate({
    support: ANY,
    parameters: {},
    logDensity: (g, y) => normalLogDensity(g, y, g.real(0), g.real(1)),
    noise: 'normal',
    draw: (_, noise) => noise,
  }),
  lognormal: univariate({
    support: POSITIVE,
    parameters: { location: ANY, scale: POSITIVE },
    logDensity: (g, y, location, scale) => g.sub(normalLogDensity(g, g.log(y), location, scale), g.log(y)),
    noise: 'normal',
    draw: (g, noise, location, scale) => g.exp(normalDraw(g, noise, location, scale)),
  }),
  cauchy: univariate({
    support: ANY,
    parameters: { location: ANY, scale: POSITIVE },
    logDensity: (g, y, location, scale) =>
      g.neg(g.add(g.apply('log1p', g.square(g.div(g.sub(y, location), scale))), g.log(g.mul(Math.PI, scale)))),
  }),
  exponential: univariate({
    support: NON_NEGATIVE,
    parameters: { rate: POSITIVE },
    logDensity: (g, y, rate) => g.sub(g.log(rate), g.mul(rate, y)),
    noise: 'uniform',
    draw: (g, uniform, rate) => g.div(g.neg(g.apply('log1p', g.sub(uniform, 1))), rate),
  }),
  bernoulli: univariate({
    support: BINARY,
    parameters: { probability: PROBABILITY },
    logDensity: (g, y, probability) => g.log(g.ifLess(y, 0.5, g.sub(1, probability), probability)),
    noise: 'uniform',
    draw: (g, uniform, probability) => g.ifLess(uniform, probability, 1, 0),
  }),
  bernoulli_logit: univariate({
    support: BINARY,
    parameters: { 'log odds': ANY },
    logDensity: (g, y, logOdds) => g.neg(softplus(g, g.mul(g.sub(1, g.mul(2, y)), logOdds))),
    noise: 'uniform',
    draw: (g, uniform, logOdds) => g.ifLess(uniform, sigmoid(g, logOdds), 1, 0),
  }),
  categorical: categorical('probabilities', ({ g, translation, place }, vector) => {
    const problem = 'the probabilities of categorical must be zero or more, and add up to 1.';
    const total = g.sum(vector.shape, (at) => {
      translation.requireAtMost(0, vector.at(at), place, problem);
      return vector.at(at);
    });
    translation.requireLess(absolute(g, g.sub(total, 1)), 1e-5, place, problem);
    // The log of a zero is never picked, but its derivative would be 0 / 0.
    return materialise(g, {
      ...vector,
      at: (at) => g.ifLess(0, vector.at(at), g.log(g.ifLess(0, vector.at(at), vector.at(at), 1)), -1e30),
    });
  }),
  categorical_logit: categorical('log odds', ({ g }, vector) => logSoftmax(g, vector)),
  multi_normal_cholesky: multiNormalCholesky,
};
