import type { Graph } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { checkDomain, type Domain, NON_NEGATIVE, POSITIVE, PROBABILITY } from '../domain.ts';
import { isAtMost } from '../logic.ts';
import {
  larger,
  log1m,
  log1mExp,
  logBeta,
  logChoose,
  logDiffExp,
  logGamma,
  logOddsOf,
  logOf,
  logToBase,
  magnitude,
  sigmoid,
  smaller,
  softplus,
  timesLog,
} from '../numerics.ts';
import { elementwise, power } from '../operators.ts';
import { scalar } from '../value.ts';
import { type Builtin, type Builtins, keepingInts, taking } from './builtin.ts';

type Rule = (g: Graph, ...args: Node[]) => Node;

const ABOVE_MINUS_ONE: Domain = { description: 'above -1', above: -1 };
const BELOW_ONE: Domain = { description: 'below 1', below: 1 };
const NEGATIVE: Domain = { description: 'negative', below: 0 };

/** Each function, and then the domain of each argument that has one. The rule's length is its number of arguments. */
const RULES: Readonly<Record<string, readonly [Rule, ...Domain[]]>> = {
  fabs: [magnitude],
  exp: [(g, x) => g.exp(x)],
  exp2: [(g, x) => g.apply('power', 2, x)],
  expm1: [(g, x) => g.apply('expm1', x)],
  inv: [(g, x) => g.div(1, x)],
  inv_sqrt: [(g, x) => g.div(1, g.apply('sqrt', x)), POSITIVE],
  inv_square: [(g, x) => g.div(1, g.square(x))],
  inv_logit: [sigmoid],
  inv_cloglog: [(g, x) => g.neg(g.apply('expm1', g.neg(g.exp(x))))],
  logit: [(g, x) => logOddsOf(x) ?? g.sub(g.log(x), log1m(g, x)), PROBABILITY],
  log: [logOf, POSITIVE],
  log2: [(g, x) => logToBase(g, x, 2), POSITIVE],
  log10: [(g, x) => logToBase(g, x, 10), POSITIVE],
  log1p: [(g, x) => g.apply('log1p', x), ABOVE_MINUS_ONE],
  log1m: [log1m, BELOW_ONE],
  log1p_exp: [softplus],
  log1m_exp: [log1mExp, NEGATIVE],
  log_inv_logit: [(g, x) => g.neg(softplus(g, g.neg(x)))],
  log1m_inv_logit: [(g, x) => g.neg(softplus(g, x))],
  sqrt: [(g, x) => g.apply('sqrt', x), NON_NEGATIVE],
  square: [(g, x) => g.square(x)],
  tanh: [(g, x) => g.apply('tanh', x)],
  sinh: [(g, x) => g.mul(0.5, g.sub(g.apply('expm1', x), g.apply('expm1', g.neg(x))))],
  cosh: [(g, x) => g.mul(0.5, g.add(g.exp(x), g.exp(g.neg(x))))],
  sin: [(g, x) => g.apply('sin', x)],
  cos: [(g, x) => g.apply('cos', x)],
  tan: [(g, x) => g.div(g.apply('sin', x), g.apply('cos', x))],
  atan: [(g, x) => g.apply('atan', x)],
  floor: [(g, x) => g.apply('floor', x)],
  ceil: [(g, x) => g.neg(g.apply('floor', g.neg(x)))],
  round: [
    (g, x) => {
      const whole = g.apply('floor', g.apply('abs', x));
      return g.mul(g.ifLess(x, 0, -1, 1), g.add(whole, g.ifLess(g.sub(g.apply('abs', x), whole), 0.5, 0, 1)));
    },
  ],
  step: [(g, x) => isAtMost(g, 0, x)],
  lgamma: [logGamma, POSITIVE],
  tgamma: [(g, x) => g.exp(logGamma(g, x)), POSITIVE],
  Phi: [(g, x) => g.exp(g.apply('logPhi', x))],
  Phi_approx: [(g, x) => sigmoid(g, g.mul(x, g.add(g.mul(0.07056, g.square(x)), 1.5976)))],
  erf: [(g, x) => g.apply('expm1', g.add(g.apply('logPhi', g.mul(x, Math.SQRT2)), Math.LN2))],
  erfc: [(g, x) => g.mul(2, g.exp(g.apply('logPhi', g.mul(x, -Math.SQRT2))))],
  fmin: [smaller],
  fmax: [larger],
  hypot: [(g, a, b) => g.apply('sqrt', g.add(g.square(a), g.square(b)))],
  lbeta: [logBeta, POSITIVE, POSITIVE],
  lchoose: [logChoose, ABOVE_MINUS_ONE, ABOVE_MINUS_ONE],
  lmultiply: [(g, c, x) => timesLog(g, c, x)],
  log_diff_exp: [logDiffExp],
};

function mapped(name: string, [rule, ...domains]: (typeof RULES)[string]): Builtin {
  return taking(rule.length - 1, (call, ...args) =>
    elementwise(args, (...elements) => {
      for (const [n, domain] of domains.entries()) checkDomain(call, elements[n], domain, `the argument of ${name}`);
      return rule(call.g, ...elements.map((element) => call.g.toReal(element)));
    }),
  );
}

const CONSTANTS = {
  pi: Math.PI,
  e: Math.E,
  sqrt2: Math.SQRT2,
  positive_infinity: Infinity,
  negative_infinity: -Infinity,
  machine_precision: Number.EPSILON,
};

export const ELEMENTWISE: Builtins = {
  ...Object.fromEntries(Object.entries(RULES).map(([name, entry]) => [name, mapped(name, entry)])),
  ...Object.fromEntries(
    Object.entries(CONSTANTS).map(([name, value]) => [name, taking(0, ({ g }) => scalar(g.real(value)))]),
  ),
  abs: keepingInts(
    taking(1, ({ g }, value) =>
      elementwise([value], (x) => (x.integer ? g.toInteger(g.apply('abs', x)) : magnitude(g, x)), true),
    ),
  ),
  pow: taking(2, ({ translation, place }, ...both) => elementwise(both, (a, b) => power(translation, a, b, place))),
};
