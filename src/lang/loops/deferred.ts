// Carries out, all at once, the assignments that a loop has put off.
import type { Graph } from '../../ir/graph.ts';
import type { Index, Node, Write } from '../../ir/node.ts';
import { groupBy } from '../../math/arrays.ts';
import { choose } from '../logic.ts';
import type { Deferred } from '../translation.ts';
import { lastAssignments, layered, overlaid } from '../updates.ts';
import { scalar, type Value } from '../value.ts';
import type { Window } from './window.ts';

const indicesOf = ({ loops }: Deferred): Index[] => loops.map(({ index }) => index);

export function afterAdding(g: Graph, window: Window, entries: readonly Deferred[]): Value {
  const { before, shape, size } = window;
  const writes = entries.map(
    (entry): Write => ({ loops: indicesOf(entry), at: entry.at, value: g.ifLess(0, entry.isLive, entry.value, 0) }),
  );
  const totals =
    size === 1 ? g.total(writes.map(({ loops, value }) => g.sumOver(loops, value))) : g.table(size, writes);
  const plus = (old: Node, added: Node): Node => g.add(old, old.integer ? g.toInteger(added) : added);
  if (before.shape.length === 0) return scalar(plus(before.at([]), totals));
  return layered(g, before, [before], (indices) => {
    const { isHit, position } = window.locate(indices, g.int(1));
    const added = size === 1 ? totals : g.load(totals, g.offset(position.slice(1), shape));
    return choose(
      g,
      isHit,
      () => plus(before.at(indices), added),
      () => before.at(indices),
    );
  });
}

/** Numbers every run of every assignment in the order in which the loops would make them. */
function inOrder(g: Graph, entries: readonly Deferred[], depth: number): { count: number; numbers: Node[] } {
  let count = 0;
  const numbers = groupBy(entries, (entry) => entry.loops[depth] ?? entry).flatMap((group) => {
    const start = count;
    const index = group[0].loops[depth]?.index;
    const inner = index ? inOrder(g, group, depth + 1) : { count: 1, numbers: [g.int(0)] };
    count += inner.count * (index?.extent ?? 1);
    return inner.numbers.map((number) => g.add(g.add(g.mul(index ?? 0, inner.count), number), start));
  });
  return { count, numbers };
}

export function afterSetting(g: Graph, window: Window, entries: readonly Deferred[]): Value {
  const { before, shape, size } = window;
  if (entries.length === 0) return before;
  const { count, numbers } = inOrder(g, entries, 0);
  const listOf = (field: (entry: Deferred) => Node): Node =>
    g.table(
      count,
      entries.map((entry, n) => ({ loops: indicesOf(entry), at: numbers[n], value: field(entry) })),
    );
  const places = listOf(({ isLive, at }) => g.ifLess(0, isLive, at, size));
  const values = listOf(({ value }) => value);
  const lastAt = lastAssignments(g, count, size, (n) => g.toInteger(g.load(places, n)));
  return overlaid(
    g,
    before,
    (indices) => {
      const own = window.locate(indices, g.int(1));
      const { isHit, position } = lastAt(g.offset(own.position.slice(1), shape));
      return { isHit: g.mul(own.isHit, isHit), position };
    },
    ([n]) => (before.element === 'int' ? g.toInteger(g.load(values, n)) : g.load(values, n)),
  );
}
