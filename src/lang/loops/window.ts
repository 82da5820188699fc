import type { Graph } from '../../ir/graph.ts';
import { within } from '../../ir/integers.ts';
import type { Node } from '../../ir/node.ts';
import { product, range } from '../../math/arrays.ts';
import { allOf, isSamePlace } from '../logic.ts';
import { type Located, locateInRun } from '../updates.ts';
import { unsetValue, type Value } from '../value.ts';
import type { Footprint } from './footprint.ts';

/** A footprint with its indices worked out: the row of elements that each iteration owns. */
export class Window {
  /** The variable as it was before the loop. */
  readonly before: Value;
  /** The axes that a row runs along, and its shape. */
  readonly axes: readonly number[];
  readonly shape: readonly number[];
  /** The first axis that moves with the loop, or -1. */
  private readonly leader: number;

  /** `starts` has the first iteration's place along each axis that is not whole. */
  constructor(
    private readonly g: Graph,
    readonly footprint: Footprint,
    private readonly starts: readonly (Node | undefined)[],
    readonly most: number,
  ) {
    const { variable, reaches } = footprint;
    this.before = variable.value ?? unsetValue(g, variable.type);
    this.axes = range(reaches.length).filter((axis) => reaches[axis].kind === 'whole');
    this.shape = this.axes.map((axis) => variable.type.shape[axis]);
    this.leader = reaches.findIndex(({ kind }) => kind === 'moving');
  }

  get size(): number {
    return product(this.shape);
  }

  /** The indices of an element of one iteration's row. */
  indicesAt(step: Node, inRow: readonly Node[]): Node[] {
    return this.before.shape.map((extent, axis) =>
      this.axes.includes(axis) ? inRow[this.axes.indexOf(axis)] : within(this.g, this.placeAt(axis, step), extent),
    );
  }

  /** Which of the first `count` iterations last owned an element, if any did, and then its indices in the row. */
  locate(indices: readonly Node[], count: Node): Located {
    const { g, leader, most } = this;
    const last = g.sub(count, 1);
    const { isHit, position } =
      leader < 0
        ? locateInRun(g, last, g.int(0), g.int(most), most)
        : locateInRun(g, indices[leader], this.starts[leader] as Node, count, most);
    const others = range(indices.length).filter((axis) => axis !== leader && !this.axes.includes(axis));
    return {
      isHit: allOf(g, [isHit, ...others.map((axis) => isSamePlace(g, indices[axis], this.placeAt(axis, position[0])))]),
      position: [...position, ...this.axes.map((axis) => indices[axis])],
    };
  }

  private placeAt(axis: number, step: Node): Node {
    const start = this.starts[axis] as Node;
    return this.footprint.reaches[axis].kind === 'moving' ? this.g.add(start, step) : start;
  }
}
