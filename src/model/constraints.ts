import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { sigmoid, softplus } from '../lang/numerics.ts';

export interface Constrained {
  readonly value: Node;
  readonly logJacobian: Node;
}

/** Maps an unconstrained number into its bounds, with the transforms that Stan uses. */
export function constrain(g: Graph, free: Node, lower?: Node, upper?: Node): Constrained {
  if (lower && upper) {
    const width = g.sub(upper, lower);
    return {
      value: g.add(lower, g.mul(width, sigmoid(g, free))),
      logJacobian: g.sub(g.log(width), g.add(softplus(g, free), softplus(g, g.neg(free)))),
    };
  }
  if (lower) return { value: g.add(lower, g.exp(free)), logJacobian: free };
  if (upper) return { value: g.sub(upper, g.exp(free)), logJacobian: free };
  return { value: free, logJacobian: g.real(0) };
}
