// A variable after an assignment to part of it. Nothing is changed in place: the new value chooses, element by
// element, between what was assigned and what was there.
import type { Graph } from '../ir/graph.ts';
import { unclamped, within } from '../ir/integers.ts';
import type { Node } from '../ir/node.ts';
import { product } from '../math/arrays.ts';
import { checkRun, isRun, placeOf, type Run } from './indexing.ts';
import { allOf, choose, isAtMost, isEqual, isLess, isSamePlace } from './logic.ts';
import type { Call } from './translation.ts';
import { isScalar, markStored, materialise, pack, positionsIn, storedIn, type Type, type Value } from './value.ts';

/** Whether an element was assigned, and where it lies in what was assigned. */
export interface Located {
  readonly isHit: Node;
  readonly position: readonly Node[];
}

/** A variable this small keeps a node for each element, so that none of an old value outlives its last use. */
const MOST_UNPACKED = 64;
/** A longer chain of choices is stored, so that reading an element stays cheap. */
const LONGEST_CHAIN = 24;

const chainLengths = new WeakMap<Value, number>();

/** A value whose elements are choices among those of others. Each is made once, however many later choices read it. */
export function layered(g: Graph, { element, shape }: Type, below: readonly Value[], at: Value['at']): Value {
  const made = new Map<string, Node>();
  const remembered: Value['at'] = (indices) => {
    const key = indices.map(({ id }) => id).join();
    const node = made.get(key) ?? at(indices);
    made.set(key, node);
    return node;
  };
  const length = 1 + Math.max(...below.map((value) => chainLengths.get(value) ?? 0));
  const value = { element, shape, at: remembered };
  if (length > LONGEST_CHAIN) return materialise(g, value);
  chainLengths.set(value, length);
  return markStored(value);
}

export function overlaid(
  g: Graph,
  old: Value,
  locate: (indices: readonly Node[]) => Located,
  assigned: Value['at'],
): Value {
  return layered(g, old, [old], (indices) => {
    const { isHit, position } = locate(indices);
    return choose(
      g,
      isHit,
      () => assigned(position),
      () => old.at(indices),
    );
  });
}

/** Finds the last of `count` assignments to each of `size` places. One whose place is `size` is to none. */
export function lastAssignments(
  g: Graph,
  count: number,
  size: number,
  placeAt: (n: Node) => Node,
): (place: Node) => Located {
  const { loops, body: at } = g.nest([count], ([n]) => placeAt(n));
  const [step] = loops;
  // Writes add, so each takes off what it replaces.
  const value = g.sub(g.add(step, 1), g.load(g.earlier(step), at));
  const table = g.table(size + 1, [{ loops, at, value }], false, step);
  return (place) => {
    const last = g.load(table, place);
    return { isHit: isLess(g, 0, last), position: [within(g, g.toInteger(g.sub(last, 1)), count)] };
  };
}

/** Whether a place is among the `count` from `first`, of which there can be at most `most`. */
export function locateInRun(g: Graph, place: Node, first: Node, count: Node, most: number): Located {
  const offset = g.sub(unclamped(place), first);
  return { isHit: allOf(g, [isAtMost(g, 0, offset), isLess(g, offset, count)]), position: [within(g, offset, most)] };
}

function locatorFor(call: Call, index: Value, extent: number): (place: Node) => Located {
  const { g } = call;
  if (isScalar(index)) {
    const own = placeOf(call, index.at([]), extent);
    return (place) => ({ isHit: isSamePlace(g, place, own), position: [] });
  }
  const [count] = index.shape;
  if (isRun(index)) {
    checkRun(call, index, extent);
    return (place) => locateInRun(g, place, g.sub(index.first, 1), g.int(count), count);
  }
  return lastAssignments(g, count, extent, (n) => within(g, placeOf(call, index.at([n]), extent), extent));
}

/** Whether the element at `kept` of what is assigned survives. Where an array of indices repeats one, the last does. */
export function isLastAssigned(call: Call, { shape }: Type, indices: readonly Value[], kept: readonly Node[]): Node {
  const { g } = call;
  const rest = [...kept];
  const truths = indices.flatMap((index, axis) => {
    const own = rest.splice(0, index.shape.length);
    if (isScalar(index) || isRun(index)) return [];
    const place = within(g, g.sub(index.at(own), 1), shape[axis]);
    return [isEqual(g, locatorFor(call, index, shape[axis])(place).position[0], own[0])];
  });
  return allOf(g, truths);
}

export function updated(call: Call, old: Value, indices: readonly Value[], assigned: Value): Value {
  const { g } = call;
  if (assigned.shape.includes(0)) return old;
  const locators = indices.map((index, axis) => locatorFor(call, index, old.shape[axis]));
  const locate = (places: readonly Node[]): Located => {
    const found = locators.map((locator, axis) => locator(places[axis]));
    return {
      isHit: allOf(
        g,
        found.map(({ isHit }) => isHit),
      ),
      position: [...found.flatMap(({ position }) => position), ...places.slice(indices.length)],
    };
  };
  const value = overlaid(g, old, locate, assigned.at);
  const isKnown = indices.every(
    (index) => (isScalar(index) ? index.at([]) : (index as Run).first)?.kind === 'constant',
  );
  if (!isKnown || product(old.shape) > MOST_UNPACKED) return value;
  return markStored(storedIn(g, old, pack(g, positionsIn(g, old.shape).map(value.at))));
}
