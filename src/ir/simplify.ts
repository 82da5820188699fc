import type { Graph } from './graph.ts';
import { rangeOfDifference } from './integers.ts';
import { isConstant, isNoisy, isOperation, LEARNED, type Node } from './node.ts';
import type { OperationName } from './operations.ts';

type Rule = (g: Graph, args: readonly Node[]) => Node | undefined;

/** When `node` is `name` applied to `known` and something else, that something else. */
function otherArgument(node: Node, name: OperationName, known: Node): Node | undefined {
  if (!isOperation(node, name) || !node.args.includes(known)) return undefined;
  return node.args[0] === known ? node.args[1] : node.args[0];
}

function argumentOf(node: Node, name: OperationName): Node | undefined {
  return isOperation(node, name) ? node.args[0] : undefined;
}

// A constant is always the last argument of `add` and `multiply`.
const RULES: Partial<Record<OperationName, Rule>> = {
  add: (g, [a, b]) => {
    if (isConstant(b, 0)) return a;
    if (a === b) return g.mul(a, 2);
    if (isOperation(a, 'negate')) return g.sub(b, a.args[0]);
    if (isOperation(b, 'negate')) return g.sub(a, b.args[0]);
    const foldsOffsets = b.integer && b.kind === 'constant' && isOperation(a, 'add') && a.args[1].kind === 'constant';
    return foldsOffsets ? g.add(a.args[0], g.add(a.args[1], b)) : undefined;
  },
  // (m + s ε - m) / s has to come out as ε: in f32 it loses every digit when m is large and s is small.
  subtract: (g, [a, b]) => {
    if (a === b) return a.integer ? g.int(0) : g.real(0);
    if (b.kind === 'constant') return g.add(a, g.neg(b));
    if (isConstant(a, 0)) return g.neg(b);
    if (isOperation(b, 'negate')) return g.add(a, b.args[0]);
    return otherArgument(a, 'add', b);
  },
  divide: (g, [a, b]) => {
    if (isConstant(a, 0)) return a;
    // A reciprocal is quicker, but data has to divide exactly: 49 × (1 / 49) is just under 1.
    if (b.kind !== 'constant') return otherArgument(a, 'multiply', b);
    return isNoisy(a) || a.sources & LEARNED || b.value === 1 ? g.mul(a, 1 / b.value) : undefined;
  },
  multiply: (g, [a, b]) => {
    if (isConstant(b, 0)) return b;
    if (isConstant(b, 1)) return a;
    if (isConstant(b, -1)) return g.neg(a);
    if (isOperation(a, 'negate')) return g.neg(g.mul(a.args[0], b));
    if (isOperation(b, 'negate')) return g.neg(g.mul(a, b.args[0]));
    const foldsFactors = b.kind === 'constant' && isOperation(a, 'multiply') && a.args[1].kind === 'constant';
    return foldsFactors ? g.mul(a.args[0], g.mul(a.args[1], b)) : undefined;
  },
  negate: (_, [a]) => argumentOf(a, 'negate'),
  log: (_, [a]) => argumentOf(a, 'exp'),
  power: (g, [a, b]) => {
    if (isConstant(b, 0)) return g.real(1);
    if (isConstant(b, 1)) return a;
    return isConstant(b, 2) ? g.square(a) : undefined;
  },
  ifLess: (_, [a, b, less, otherwise]) => {
    if (a.kind === 'constant' && b.kind === 'constant') return a.value < b.value ? less : otherwise;
    const [least, most] = rangeOfDifference(a, b);
    if (most < 0 || least >= 0) return most < 0 ? less : otherwise;
    return less === otherwise ? less : undefined;
  },
  addOrCancel: (_, [a, b]) => {
    if (isConstant(a, 0)) return b;
    return isConstant(b, 0) ? a : undefined;
  },
  toInteger: (_, [a]) => argumentOf(a, 'toReal'),
  toReal: (_, [a]) => argumentOf(a, 'toInteger'),
};

/** A simpler node with the same value, if a rule knows one. */
export function simplify(g: Graph, name: OperationName, args: readonly Node[]): Node | undefined {
  return RULES[name]?.(g, args);
}
