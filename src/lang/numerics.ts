// Functions made of simpler operations, in forms whose values and derivatives stay accurate in both tails.

import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';

export function absolute(g: Graph, x: Node): Node {
  return g.ifLess(x, 0, g.neg(x), x);
}

function expOfMinusAbsolute(g: Graph, x: Node): Node {
  return g.exp(g.ifLess(x, 0, x, g.neg(x)));
}

/** log(1 + exp(x)) */
export function softplus(g: Graph, x: Node): Node {
  return g.add(g.ifLess(x, 0, 0, x), g.apply('log1p', expOfMinusAbsolute(g, x)));
}

/** 1 / (1 + exp(-x)) */
export function sigmoid(g: Graph, x: Node): Node {
  const small = expOfMinusAbsolute(g, x);
  return g.div(g.ifLess(x, 0, small, 1), g.add(1, small));
}

/** log(exp(a) + exp(b)) */
export function logAddExp(g: Graph, a: Node, b: Node): Node {
  return g.add(g.ifLess(a, b, b, a), g.apply('log1p', expOfMinusAbsolute(g, g.sub(a, b))));
}
