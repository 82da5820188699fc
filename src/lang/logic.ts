// Truth values, which the graph holds as the reals 0 and 1.
import type { Graph, Operand } from '../ir/graph.ts';
import { unclamped } from '../ir/integers.ts';
import { isConstant, isOperation, type Node } from '../ir/node.ts';

export function isLess(g: Graph, a: Operand, b: Operand): Node {
  return g.ifLess(a, b, 1, 0);
}

export function isAtMost(g: Graph, a: Operand, b: Operand): Node {
  return g.ifLess(b, a, 0, 1);
}

export function isEqual(g: Graph, a: Operand, b: Operand): Node {
  return g.ifLess(a, b, 0, isAtMost(g, a, b));
}

export function isSamePlace(g: Graph, a: Node, b: Node): Node {
  return isEqual(g, unclamped(a), unclamped(b));
}

export function not(g: Graph, truth: Node): Node {
  return g.sub(1, truth);
}

export function allOf(g: Graph, truths: readonly Node[]): Node {
  return truths.reduce((both, truth) => g.mul(both, truth), g.real(1));
}

/** Whether a number is not zero. */
export function truthOf(g: Graph, node: Node): Node {
  const real = g.toReal(node);
  const isTruth =
    isOperation(real, 'ifLess') && real.args.slice(2).every((side) => isConstant(side, 0) || isConstant(side, 1));
  return isTruth ? real : not(g, isEqual(g, real, 0));
}

/** Makes only the side that is needed, if that is known. Two ints give an int. */
export function choose(g: Graph, truth: Node, yes: () => Node, no: () => Node): Node {
  if (truth.kind === 'constant') return truth.value > 0 ? yes() : no();
  const [a, b] = [yes(), no()];
  const chosen = g.ifLess(0, truth, a, b);
  return a.integer && b.integer ? g.toInteger(chosen) : chosen;
}
