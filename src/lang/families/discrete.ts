import type { Graph } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { ANY, BINARY, COUNT, checkDomain, NON_NEGATIVE, POSITIVE, PROBABILITY } from '../domain.ts';
import { applyIndices } from '../indexing.ts';
import { logSoftmax } from '../linear-algebra.ts';
import { log1m, logChoose, logGamma, logOddsOf, logOf, logRising, sigmoid, softplus, timesLog } from '../numerics.ts';
import { requireSimplex } from '../structures.ts';
import { ProgramError } from '../syntax.ts';
import { describeType, materialise, sameShape, scalar, type Value } from '../value.ts';
import { type Family, LOG_ZERO, type Tails, type Use, univariate } from './family.ts';
import { betaTails, gammaTails, swapped } from './incomplete.ts';

const logFactorial = (g: Graph, n: Node): Node => logGamma(g, g.add(n, 1));
const withinTrials = (y: Node, trials: Node): [Node, Node, string][] => [
  [y, trials, 'there are more successes than trials.'],
];

function bernoulliLogit(g: Graph, y: Node, logOdds: Node): Node {
  return g.neg(softplus(g, g.mul(g.sub(1, g.mul(2, y)), logOdds)));
}

/** From the log of the mean over the dispersion, so that neither a tiny nor a huge one loses its digits. */
function negativeBinomial(g: Graph, y: Node, logRatio: Node, dispersion: Node): Node {
  const ways = g.sub(logRising(g, dispersion, y), logFactorial(g, y));
  return g.sub(ways, g.add(g.mul(dispersion, softplus(g, logRatio)), g.mul(y, softplus(g, g.neg(logRatio)))));
}

function negativeBinomialTails(use: Use, y: Node, mean: Node, dispersion: Node): Tails {
  const { g } = use;
  const total = g.add(mean, dispersion);
  return betaTails(use, dispersion, g.add(y, 1), g.div(dispersion, total), g.div(mean, total));
}

function binomialTails(use: Use, y: Node, trials: Node, probability: Node): Tails {
  const { g } = use;
  const [below, above] = betaTails(
    use,
    g.ifLess(y, trials, g.sub(trials, y), 1),
    g.add(y, 1),
    g.sub(1, probability),
    probability,
  );
  return [g.ifLess(y, trials, below, 0), g.ifLess(y, trials, above, LOG_ZERO)];
}

function requireInts({ name, place }: Use, variate: Value): void {
  if (variate.element !== 'int')
    throw new ProgramError(place, `the outcome of ${name} must be int, not ${describeType(variate)}.`);
}

function logProbabilitiesOf(use: Use, given: Value): Value {
  const { g } = use;
  const vector = materialise(g, given);
  requireSimplex(use, `the probabilities of ${use.name}`, vector);
  // The log of a zero is never picked, but its derivative would be 0 / 0.
  return materialise(g, {
    ...vector,
    at: (at) => g.ifLess(0, vector.at(at), g.log(g.ifLess(0, vector.at(at), vector.at(at), 1)), LOG_ZERO),
  });
}

/** A choice of one class from 1 to C, given a way to get their log probabilities from the argument. */
function categorical(parameter: string, toLogs: (use: Use, vector: Value) => Value): Family {
  function logProbabilities(use: Use, [vector]: readonly Value[]): Value {
    if (vector.element === 'vector' && vector.shape.length === 1 && vector.shape[0] > 0) return toLogs(use, vector);
    throw new ProgramError(use.place, `${use.name} takes a vector, not ${describeType(vector)}.`);
  }
  return {
    parameters: [parameter],
    support: ([vector]) => ({ description: 'a class', atLeast: 1, atMost: vector.shape[0], integer: true }),
    noise: 'uniform',
    logDensity: (use, variate, args) => {
      const classes = logProbabilities(use, args);
      requireInts(use, variate);
      return use.g.sum(variate.shape, (at) => applyIndices(use, classes, [scalar(variate.at(at))]).at([]));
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

export const DISCRETE: Readonly<Record<string, Family>> = {
  bernoulli: univariate({
    support: BINARY,
    parameters: { probability: PROBABILITY },
    logDensity: (g, y, probability) => {
      const logOdds = logOddsOf(probability);
      return logOdds ? bernoulliLogit(g, y, logOdds) : g.log(g.ifLess(y, 0.5, g.sub(1, probability), probability));
    },
    tails: ({ g }, _, probability) => [log1m(g, probability), logOf(g, probability)],
    noise: 'uniform',
    draw: (g, uniform, probability) => g.ifLess(uniform, probability, 1, 0),
  }),
  bernoulli_logit: univariate({
    support: BINARY,
    parameters: { 'log odds': ANY },
    logDensity: bernoulliLogit,
    noise: 'uniform',
    draw: (g, uniform, logOdds) => g.ifLess(uniform, sigmoid(g, logOdds), 1, 0),
  }),
  binomial: univariate({
    support: COUNT,
    parameters: { trials: COUNT, probability: PROBABILITY },
    orders: withinTrials,
    logDensity: (g, y, trials, probability) =>
      g.add(
        logChoose(g, trials, y),
        g.add(timesLog(g, y, probability), timesLog(g, g.sub(trials, y), probability, true)),
      ),
    tails: binomialTails,
  }),
  binomial_logit: univariate({
    support: COUNT,
    parameters: { trials: COUNT, 'log odds': ANY },
    orders: withinTrials,
    logDensity: (g, y, trials, logOdds) =>
      g.sub(
        logChoose(g, trials, y),
        g.add(g.mul(y, softplus(g, g.neg(logOdds))), g.mul(g.sub(trials, y), softplus(g, logOdds))),
      ),
  }),
  beta_binomial: univariate({
    support: COUNT,
    parameters: { trials: COUNT, 'first shape': POSITIVE, 'second shape': POSITIVE },
    orders: withinTrials,
    logDensity: (g, y, trials, a, b) =>
      g.add(
        logChoose(g, trials, y),
        g.sub(g.add(logRising(g, a, y), logRising(g, b, g.sub(trials, y))), logRising(g, g.add(a, b), trials)),
      ),
  }),
  poisson: univariate({
    support: COUNT,
    parameters: { rate: NON_NEGATIVE },
    logDensity: (g, y, rate) => g.sub(g.sub(timesLog(g, y, rate), rate), logFactorial(g, y)),
    tails: (use, y, rate) => swapped(gammaTails(use, use.g.add(y, 1), rate)),
  }),
  poisson_log: univariate({
    support: COUNT,
    parameters: { 'log rate': ANY },
    logDensity: (g, y, logRate) => g.sub(g.sub(g.mul(y, logRate), g.exp(logRate)), logFactorial(g, y)),
  }),
  neg_binomial: univariate({
    support: COUNT,
    parameters: { shape: POSITIVE, rate: POSITIVE },
    logDensity: (g, y, shape, rate) => negativeBinomial(g, y, g.neg(g.log(rate)), shape),
    tails: (use, y, shape, rate) => negativeBinomialTails(use, y, use.g.div(shape, rate), shape),
  }),
  neg_binomial_2: univariate({
    support: COUNT,
    parameters: { mean: POSITIVE, dispersion: POSITIVE },
    logDensity: (g, y, mean, dispersion) => negativeBinomial(g, y, g.sub(g.log(mean), g.log(dispersion)), dispersion),
    tails: negativeBinomialTails,
  }),
  neg_binomial_2_log: univariate({
    support: COUNT,
    parameters: { 'log mean': ANY, dispersion: POSITIVE },
    logDensity: (g, y, logMean, dispersion) => negativeBinomial(g, y, g.sub(logMean, g.log(dispersion)), dispersion),
  }),
  categorical: categorical('probabilities', logProbabilitiesOf),
  categorical_logit: categorical('log odds', ({ g }, vector) => logSoftmax(g, vector)),
  multinomial: {
    parameters: ['probabilities'],
    support: () => COUNT,
    logDensity: (use, counts, [probabilities]) => {
      const { g } = use;
      requireInts(use, counts);
      if (counts.shape.length !== 1 || !sameShape(counts, probabilities))
        throw new ProgramError(
          use.place,
          `multinomial got sizes that differ: ${describeType(counts)} and ${describeType(probabilities)}.`,
        );
      const logs = logProbabilitiesOf(use, probabilities);
      const terms = g.sum(counts.shape, (at) => {
        checkDomain(use, counts.at(at), COUNT, 'the outcome of multinomial');
        return g.sub(g.mul(counts.at(at), logs.at(at)), logFactorial(g, counts.at(at)));
      });
      return g.add(logFactorial(g, g.sum(counts.shape, counts.at)), terms);
    },
  },
};
