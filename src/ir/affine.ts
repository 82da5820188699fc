import type { Graph } from './graph.ts';
import { FIRST_CARRIED, isAdditive, isConstant, isNoisy, isOperation, type Node, postOrder } from './node.ts';

/** A value as a part that is free of noise, plus the rest. */
interface Parts {
  readonly centre: Node;
  readonly deviation: Node;
  /** Whether the deviation is linear in the normal draws. */
  readonly isAffine: boolean;
}

/** Which arguments a node is linear in, if it is worth splitting there. */
function linearArguments(node: Node, args: readonly Parts[]): ((place: number) => boolean) | undefined {
  const [first, second] = node.args;
  if (node.kind === 'table')
    return node.step || node.writes.some(({ at }) => isNoisy(at)) ? undefined : (place) => place % 2 === 1;
  if (node.kind === 'load') return isNoisy(second) || first.kind === 'input' ? undefined : (place) => place === 0;
  if (isAdditive(node)) return () => true;
  if (isOperation(node, 'ifLess')) return isNoisy(first) || isNoisy(second) ? undefined : (place) => place > 1;
  // Past here, splitting y - exp(t) would make two large sums that cancel out of one small one.
  if (!args.every(({ isAffine }) => isAffine)) return undefined;
  if (node.kind === 'sum') return () => true;
  if (node.kind !== 'operation' || !['multiply', 'divide'].includes(node.name)) return undefined;
  if (!isNoisy(second)) return (place) => place === 0;
  return node.name === 'multiply' && !isNoisy(first) ? (place) => place === 1 : undefined;
}

/**
 * Rewrites values as their centre plus their deviation. A residual such as y - X * beta then has its large parts
 * subtracted by the host in f64, and f32 only adds the small deviation. `small` has the inputs that are deviations.
 */
export function separateCentres(g: Graph, roots: readonly Node[], small: readonly Node[]): Node[] {
  const zero = g.real(0);
  const found = new Map<Node, Parts>();
  const partsOf = (node: Node): Parts => found.get(node) ?? { centre: node, deviation: zero, isAffine: true };
  // A linear recurrence keeps only deviations in its rows.
  const isSmall = (array: Node): boolean => small.includes(array) || (array.kind === 'input' && array.free.length > 0);

  function whole(node: Node): Node {
    const { centre, deviation } = partsOf(node);
    if (!isNoisy(node) || node.kind === 'input') return node;
    // A load at a noisy index needs the table in one piece.
    if (node.kind === 'table') return g.withArguments(node, node.args.map(whole));
    return centre === zero ? deviation : g.add(centre, deviation);
  }

  function split(node: Node): Parts {
    const args = node.args.map(partsOf);
    const isLinearRecurrence =
      node.kind === 'table' &&
      node.step &&
      node.sources < FIRST_CARRIED &&
      args.every(({ isAffine }) => isAffine) &&
      !node.writes.some(({ at }) => isNoisy(at));
    if (isLinearRecurrence) {
      const [centre] = g.rewrite([node], (part) =>
        part.kind === 'load' && small.includes(part.args[0]) ? zero : undefined,
      );
      return {
        centre,
        deviation: g.withArguments(
          node,
          args.map((arg, place) => (place % 2 === 1 ? arg.deviation : node.args[place])),
        ),
        isAffine: true,
      };
    }
    const isLinear = node.integer ? undefined : linearArguments(node, args);
    if (!isLinear) {
      return {
        centre: zero,
        deviation: g.withArguments(node, node.args.map(whole)),
        isAffine: node.kind === 'load' && isSmall(node.args[0]) && !isNoisy(node.args[1]),
      };
    }
    const linear = args.filter((_, place) => isLinear(place));
    const side = (name: 'centre' | 'deviation'): Node =>
      g.withArguments(
        node,
        node.args.map((arg, place) => (isLinear(place) ? args[place][name] : whole(arg))),
      );
    const hasCentre = linear.some(({ centre }) => !isConstant(centre, 0));
    return {
      centre: hasCentre ? side('centre') : zero,
      deviation: side('deviation'),
      isAffine: linear.every(({ isAffine }) => isAffine),
    };
  }

  for (const node of postOrder(roots, isNoisy).filter(isNoisy)) found.set(node, split(node));
  return roots.map(whole);
}
