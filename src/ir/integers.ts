// What can be told about an integer without running the program.
import type { Graph } from './graph.ts';
import { isOperation, type Node } from './node.ts';

/** A constant, plus a multiple of each of some nodes. */
interface Linear {
  readonly constant: number;
  readonly terms: ReadonlyMap<Node, number>;
}

type Range = readonly [least: number, most: number];

const forms = new WeakMap<Node, Linear>();
const originals = new WeakMap<Node, Node>();
const clampedRanges = new WeakMap<Node, Range>();

function combine(a: Linear, factor: number, b: Linear): Linear {
  const terms = new Map(a.terms);
  for (const [node, multiple] of b.terms) terms.set(node, (terms.get(node) ?? 0) + factor * multiple);
  return {
    constant: a.constant + factor * b.constant,
    terms: new Map([...terms].filter(([, multiple]) => multiple !== 0)),
  };
}

const ZERO: Linear = { constant: 0, terms: new Map() };

function expand(node: Node): Linear {
  const [a, b] = node.args;
  if (node.kind === 'constant') return { ...ZERO, constant: node.value };
  if (isOperation(node, 'toReal')) return linearForm(a);
  if (node.integer && node.kind === 'operation') {
    if (node.name === 'add' || node.name === 'subtract')
      return combine(linearForm(a), node.name === 'add' ? 1 : -1, linearForm(b));
    if (node.name === 'negate') return combine(ZERO, -1, linearForm(a));
    if (node.name === 'multiply' && b.kind === 'constant') return combine(ZERO, b.value, linearForm(a));
  }
  return { constant: 0, terms: new Map([[node, 1]]) };
}

function linearForm(node: Node): Linear {
  const form = forms.get(node) ?? expand(node);
  forms.set(node, form);
  return form;
}

/** Bounds on a - b. They are infinite where nothing is known. */
export function rangeOfDifference(a: Node, b: Node): Range {
  const { constant, terms } = combine(linearForm(a), -1, linearForm(b));
  let [least, most] = [constant, constant];
  for (const [node, multiple] of terms) {
    const own: Range =
      node.kind === 'index' ? [0, node.extent - 1] : (clampedRanges.get(node) ?? [-Infinity, Infinity]);
    least += multiple * own[multiple > 0 ? 0 : 1];
    most += multiple * own[multiple > 0 ? 1 : 0];
  }
  return [least, most];
}

/** An index forced into 0 to `extent` - 1, for a read whose result is thrown away where that changes it. */
export function within(g: Graph, index: Node, extent: number): Node {
  const clamped = g.toInteger(g.ifLess(index, 0, 0, g.ifLess(index, extent, index, extent - 1)));
  if (clamped !== index && clamped.kind !== 'constant') {
    originals.set(clamped, unclamped(index));
    clampedRanges.set(clamped, [0, extent - 1]);
  }
  return clamped;
}

/** The index as it was before `within`. Positions are compared in this form, which often settles the comparison. */
export function unclamped(index: Node): Node {
  return originals.get(index) ?? index;
}
