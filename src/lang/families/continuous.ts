import type { Graph } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { HALF_LOG_TWO_PI } from '../../math/special.ts';
import { ANY, NON_NEGATIVE, POSITIVE, PROBABILITY } from '../domain.ts';
import { log1mExp, logBeta, logGamma, logRising, magnitude, softplus, timesLog } from '../numerics.ts';
import { type Family, LOG_ZERO, type Tails, univariate } from './family.ts';
import { betaTails, gammaTails, swapped } from './incomplete.ts';

const LOCATED = { location: ANY, scale: POSITIVE };

function standardised(g: Graph, y: Node, location: Node, scale: Node): Node {
  return g.div(g.sub(y, location), scale);
}

function normalLogDensity(g: Graph, y: Node, location: Node, scale: Node): Node {
  return g.sub(g.mul(-0.5, g.square(standardised(g, y, location, scale))), g.add(g.log(scale), HALF_LOG_TWO_PI));
}

function normalDraw(g: Graph, noise: Node, location: Node, scale: Node): Node {
  return g.add(location, g.mul(scale, noise));
}

function normalTails(g: Graph, z: Node): Tails {
  return [g.apply('logPhi', z), g.apply('logPhi', g.neg(z))];
}

/** Of a symmetric distribution, from the log of the tail beyond |z|. */
function symmetricTails(g: Graph, z: Node, logTail: Node): Tails {
  const rest = log1mExp(g, logTail);
  return [g.ifLess(z, 0, logTail, rest), g.ifLess(z, 0, rest, logTail)];
}

function tailsFromHazard(g: Graph, hazard: Node): Tails {
  return [log1mExp(g, g.neg(hazard)), g.neg(hazard)];
}

function gammaLogDensity(g: Graph, y: Node, shape: Node, rate: Node): Node {
  return g.add(
    g.sub(g.mul(shape, g.log(rate)), logGamma(g, shape)),
    g.sub(timesLog(g, g.sub(shape, 1), y), g.mul(rate, y)),
  );
}

const weibullHazard = (g: Graph, y: Node, shape: Node, scale: Node): Node => g.apply('power', g.div(y, scale), shape);

export const CONTINUOUS: Readonly<Record<string, Family>> = {
  normal: univariate({
    support: ANY,
    parameters: LOCATED,
    logDensity: normalLogDensity,
    tails: ({ g }, y, location, scale) => normalTails(g, standardised(g, y, location, scale)),
    noise: 'normal',
    draw: normalDraw,
  }),
  std_normal: univariate({
    support: ANY,
    parameters: {},
    logDensity: (g, y) => normalLogDensity(g, y, g.real(0), g.real(1)),
    tails: ({ g }, y) => normalTails(g, y),
    noise: 'normal',
    draw: (_, noise) => noise,
  }),
  lognormal: univariate({
    support: POSITIVE,
    parameters: LOCATED,
    logDensity: (g, y, location, scale) => g.sub(normalLogDensity(g, g.log(y), location, scale), g.log(y)),
    tails: ({ g }, y, location, scale) => normalTails(g, standardised(g, g.log(y), location, scale)),
    noise: 'normal',
    draw: (g, noise, location, scale) => g.exp(normalDraw(g, noise, location, scale)),
  }),
  cauchy: univariate({
    support: ANY,
    parameters: LOCATED,
    logDensity: (g, y, location, scale) =>
      g.neg(g.add(g.apply('log1p', g.square(standardised(g, y, location, scale))), g.log(g.mul(Math.PI, scale)))),
    tails: ({ g }, y, location, scale) => {
      const z = standardised(g, y, location, scale);
      const size = g.apply('abs', z);
      // Half the angle, which needs neither 1 / z near the centre nor a difference in the tail.
      const half = g.apply('atan', g.div(1, g.add(size, g.apply('sqrt', g.add(1, g.square(size))))));
      return symmetricTails(g, z, g.log(g.mul(half, 2 / Math.PI)));
    },
  }),
  student_t: univariate({
    support: ANY,
    parameters: { 'degrees of freedom': POSITIVE, ...LOCATED },
    logDensity: (g, y, freedom, location, scale) => {
      const spread = g.apply('log1p', g.div(g.square(standardised(g, y, location, scale)), freedom));
      const constant = g.sub(
        logRising(g, g.mul(freedom, 0.5), 0.5),
        g.add(g.mul(0.5, g.log(g.mul(freedom, Math.PI))), g.log(scale)),
      );
      return g.sub(constant, g.mul(g.mul(g.add(freedom, 1), 0.5), spread));
    },
    tails: (use, y, freedom, location, scale) => {
      const { g } = use;
      const z = standardised(g, y, location, scale);
      // The nudge keeps the log finite at the centre, and with it the derivative.
      const square = g.square(g.add(g.apply('abs', z), 1e-15));
      const total = g.add(freedom, square);
      const [both] = betaTails(use, g.mul(freedom, 0.5), g.real(0.5), g.div(freedom, total), g.div(square, total));
      return symmetricTails(g, z, g.sub(both, Math.LN2));
    },
  }),
  logistic: univariate({
    support: ANY,
    parameters: LOCATED,
    logDensity: (g, y, location, scale) => {
      const z = standardised(g, y, location, scale);
      return g.neg(g.add(g.add(softplus(g, z), softplus(g, g.neg(z))), g.log(scale)));
    },
    tails: ({ g }, y, location, scale) => {
      const z = standardised(g, y, location, scale);
      return [g.neg(softplus(g, g.neg(z))), g.neg(softplus(g, z))];
    },
  }),
  double_exponential: univariate({
    support: ANY,
    parameters: LOCATED,
    logDensity: (g, y, location, scale) =>
      g.neg(g.add(magnitude(g, standardised(g, y, location, scale)), g.log(g.mul(scale, 2)))),
    tails: ({ g }, y, location, scale) => {
      const z = standardised(g, y, location, scale);
      return symmetricTails(g, z, g.neg(g.add(g.apply('abs', z), Math.LN2)));
    },
  }),
  uniform: univariate({
    support: ANY,
    parameters: { 'lower end': ANY, 'upper end': ANY },
    orders: (y, lower, upper) => [
      [lower, y, 'the outcome of uniform is below its lower end.'],
      [y, upper, 'the outcome of uniform is above its upper end.'],
    ],
    logDensity: (g, _, lower, upper) => g.neg(g.log(g.sub(upper, lower))),
    tails: ({ g, translation, place }, y, lower, upper) => {
      translation.requireLess(lower, upper, place, 'the lower end of uniform must be below its upper end.');
      const logShare = (part: Node): Node => {
        const share = g.div(part, g.sub(upper, lower));
        return g.ifLess(0, share, g.log(g.ifLess(0, share, g.ifLess(share, 1, share, 1), 1)), LOG_ZERO);
      };
      return [logShare(g.sub(y, lower)), logShare(g.sub(upper, y))];
    },
  }),
  exponential: univariate({
    support: NON_NEGATIVE,
    parameters: { rate: POSITIVE },
    logDensity: (g, y, rate) => g.sub(g.log(rate), g.mul(rate, y)),
    tails: ({ g }, y, rate) => tailsFromHazard(g, g.mul(rate, y)),
    noise: 'uniform',
    draw: (g, uniform, rate) => g.div(g.neg(g.apply('log1p', g.sub(uniform, 1))), rate),
  }),
  weibull: univariate({
    support: NON_NEGATIVE,
    parameters: { shape: POSITIVE, scale: POSITIVE },
    logDensity: (g, y, shape, scale) =>
      g.add(
        g.log(g.div(shape, scale)),
        g.sub(timesLog(g, g.sub(shape, 1), g.div(y, scale)), weibullHazard(g, y, shape, scale)),
      ),
    tails: ({ g }, y, shape, scale) => tailsFromHazard(g, weibullHazard(g, y, shape, scale)),
  }),
  gamma: univariate({
    support: POSITIVE,
    parameters: { shape: POSITIVE, rate: POSITIVE },
    logDensity: gammaLogDensity,
    tails: (use, y, shape, rate) => gammaTails(use, shape, use.g.mul(rate, y)),
  }),
  inv_gamma: univariate({
    support: POSITIVE,
    parameters: { shape: POSITIVE, scale: POSITIVE },
    logDensity: (g, y, shape, scale) =>
      g.sub(
        g.sub(g.mul(shape, g.log(scale)), logGamma(g, shape)),
        g.add(g.mul(g.add(shape, 1), g.log(y)), g.div(scale, y)),
      ),
    tails: (use, y, shape, scale) => swapped(gammaTails(use, shape, use.g.div(scale, y))),
  }),
  chi_square: univariate({
    support: POSITIVE,
    parameters: { 'degrees of freedom': POSITIVE },
    logDensity: (g, y, freedom) => gammaLogDensity(g, y, g.mul(freedom, 0.5), g.real(0.5)),
    tails: (use, y, freedom) => gammaTails(use, use.g.mul(freedom, 0.5), use.g.mul(y, 0.5)),
  }),
  beta: univariate({
    support: PROBABILITY,
    parameters: { 'first shape': POSITIVE, 'second shape': POSITIVE },
    logDensity: (g, y, a, b) =>
      g.sub(g.add(timesLog(g, g.sub(a, 1), y), timesLog(g, g.sub(b, 1), y, true)), logBeta(g, a, b)),
    tails: (use, y, a, b) => betaTails(use, a, b, y, use.g.sub(1, y)),
  }),
};
