import type { Graph } from './graph.ts';
import type { Input, Node, Write } from './node.ts';
import type { Output } from './schedule.ts';

export function writtenTo(target: Input, mode: Output['mode'], writes: readonly Write[]): Output[] {
  return writes.map((write) => ({ ...write, target, mode }));
}

/** Writes these values to the first places of `target`. */
export function listed(g: Graph, target: Input, values: readonly Node[]): Output[] {
  return values.map((value, at) => ({ target, mode: 'set', loops: [], at: g.int(at), value }));
}

export function mapOutputs(outputs: readonly Output[], change: (roots: Node[]) => Node[]): Output[] {
  const nodes = change(outputs.flatMap(({ at, value }) => [at, value]));
  return outputs.map((output, n) => ({ ...output, at: nodes[2 * n], value: nodes[2 * n + 1] }));
}
