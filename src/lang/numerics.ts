// Functions made of simpler operations, in forms whose values and derivatives stay accurate in both tails.

import type { Graph, Operand } from '../ir/graph.ts';
import { type Node, Source } from '../ir/node.ts';
import { HALF_LOG_TWO_PI } from '../math/special.ts';
import { choose, isEqual, isLess } from './logic.ts';

/** |x| as a program sees it: a real whose slope at 0 is 0, as in Stan. Parameters often start at exactly 0. */
export function magnitude(g: Graph, x: Node): Node {
  return g.mul(x, g.ifLess(x, 0, -1, isLess(g, 0, x)));
}

function expOfMinusAbsolute(g: Graph, x: Node): Node {
  return g.exp(g.neg(g.apply('abs', x)));
}

/** log(1 + exp(x)) */
export function softplus(g: Graph, x: Node): Node {
  return g.apply('softplus', x, expOfMinusAbsolute(g, x));
}

/** Whether a node reads neither noise nor a learnable value. */
export function isData(node: Node): boolean {
  return (node.sources & ~Source.example) === 0;
}

const logOdds = new WeakMap<Node, Node>();

/** 1 / (1 + exp(-x)) */
export function sigmoid(g: Graph, x: Node): Node {
  const small = expOfMinusAbsolute(g, x);
  const probability = g.div(g.ifLess(x, 0, small, 1), g.add(1, small));
  logOdds.set(probability, x);
  return probability;
}

/** What a probability is the sigmoid of, if it is one. Its logs then keep their digits where it rounds to 0 or 1. */
export function logOddsOf(probability: Node): Node | undefined {
  return logOdds.get(probability);
}

export function logOf(g: Graph, x: Node): Node {
  const odds = logOdds.get(x);
  return odds ? g.neg(softplus(g, g.neg(odds))) : g.log(x);
}

/** For data, a whole power of the base gives a whole number, so that `floor` and `ceil` of it are right. */
export function logToBase(g: Graph, x: Node, base: number): Node {
  const near = g.div(logOf(g, x), Math.log(base));
  if (!isData(x)) return near;
  const whole = g.apply('floor', g.add(near, 0.5));
  return g.ifLess(0, isEqual(g, g.apply('power', base, whole), x), whole, near);
}

/** log(1 - x) */
export function log1m(g: Graph, x: Node): Node {
  const odds = logOdds.get(x);
  return odds ? g.neg(softplus(g, odds)) : g.apply('log1p', g.neg(x));
}

/** c log x, or with `ofRest` c log(1 - x). Where c is data, a 0 of it gives 0 whatever x is. */
export function timesLog(g: Graph, c: Node, x: Node, ofRest = false): Node {
  const safe =
    isData(c) && !logOdds.has(x)
      ? choose(
          g,
          isEqual(g, c, 0),
          () => g.real(0.5),
          () => x,
        )
      : x;
  return g.mul(c, ofRest ? log1m(g, safe) : logOf(g, safe));
}

export function larger(g: Graph, a: Node, b: Node): Node {
  return choose(
    g,
    isLess(g, a, b),
    () => b,
    () => a,
  );
}

export function smaller(g: Graph, a: Node, b: Node): Node {
  return choose(
    g,
    isLess(g, b, a),
    () => b,
    () => a,
  );
}

/** log(1 - exp(x)). Each form gets only arguments that are safe for it, or its derivative would spoil the other's. */
export function log1mExp(g: Graph, x: Node): Node {
  const [far, near] = [g.ifLess(x, -Math.LN2, x, -1), g.ifLess(x, -Math.LN2, -1, x)];
  return g.ifLess(x, -Math.LN2, g.apply('log1p', g.neg(g.exp(far))), g.log(g.neg(g.apply('expm1', near))));
}

/** log(exp(a) - exp(b)) */
export function logDiffExp(g: Graph, a: Node, b: Node): Node {
  return g.add(a, log1mExp(g, g.sub(b, a)));
}

export function logGamma(g: Graph, x: Operand): Node {
  return g.add(g.sub(g.mul(g.sub(x, 0.5), g.log(x)), x), g.add(g.apply('stirling', x), HALF_LOG_TWO_PI));
}

/** log Γ(a + n) - log Γ(a), without the two large terms that would cancel. */
export function logRising(g: Graph, a: Operand, n: Operand): Node {
  const top = g.add(a, n);
  const leading = g.add(g.mul(g.sub(a, 0.5), g.apply('log1p', g.div(n, a))), g.mul(n, g.sub(g.log(top), 1)));
  return g.add(leading, g.sub(g.apply('stirling', top), g.apply('stirling', a)));
}

export function logBeta(g: Graph, a: Node, b: Node): Node {
  // In this order a tie gives one of each, and so each its own derivative.
  const [small, large] = [smaller(g, a, b), larger(g, b, a)];
  return g.sub(logGamma(g, small), logRising(g, large, small));
}

/** The log of n choose k. */
export function logChoose(g: Graph, n: Node, k: Node): Node {
  return g.sub(logRising(g, g.add(g.sub(n, k), 1), k), logGamma(g, g.add(k, 1)));
}

/** log(exp(a) + exp(b)) */
export function logAddExp(g: Graph, a: Node, b: Node): Node {
  return g.add(g.ifLess(a, b, b, a), g.apply('log1p', expOfMinusAbsolute(g, g.sub(a, b))));
}
