import type { Node } from './node.ts';
import { isAdditive, isNoisy, postOrder } from './node.ts';

/** The degree of a value as a polynomial in the noise. It is infinite for anything that is not plainly one. */
export function degreeOf(root: Node): number {
  const degrees = new Map<Node, number>();
  const ownDegree = (node: Node, args: readonly number[]): number => {
    const highest = args.reduce((most, degree) => Math.max(most, degree), 0);
    if (node.kind === 'input') return 1;
    if (node.kind === 'sum' || isAdditive(node)) return highest;
    if (node.kind === 'load') return args[1] === 0 ? args[0] : Infinity;
    // A recurrence reads its earlier rows as if they were linear, which holds only if it keeps them so.
    if (node.kind === 'table')
      return args.some((degree, n) => n % 2 === 0 && degree > 0) || (node.step && highest > 1) ? Infinity : highest;
    if (node.kind !== 'operation') return Infinity;
    if (node.name === 'multiply') return args[0] + args[1];
    if (node.name === 'divide') return args[1] === 0 ? args[0] : Infinity;
    return node.name === 'ifLess' && args[0] + args[1] === 0 ? highest : Infinity;
  };
  for (const node of postOrder([root], isNoisy).filter(isNoisy))
    degrees.set(
      node,
      ownDegree(
        node,
        node.args.map((arg) => degrees.get(arg) ?? 0),
      ),
    );
  return degrees.get(root) ?? 0;
}
