import type { Node } from '../../ir/node.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { range } from '../../math/arrays.ts';
import { countBetween, translate, translateInt } from '../expressions.ts';
import { isLess } from '../logic.ts';
import type { Scope } from '../scope.ts';
import { type Loop, ProgramError } from '../syntax.ts';
import { UnknownSize } from '../translation.ts';
import { materialise, scalar } from '../value.ts';
import { contains } from '../walk.ts';
import { footprintsOf } from './footprint.ts';
import { Iteration } from './iteration.ts';
import { Window } from './window.ts';

/** Translates a loop's body in a scope that has its variable, and returns the density that it adds. */
export type Body = (scope: Scope) => Node;

/** Short loops that assign are written out, which keeps their variables out of memory, up to this many copies. */
const MOST_COPIES = 16;

export function loopRange(loop: Loop, scope: Scope): { from: Node; count: Node } {
  const [from, to] = [loop.from, loop.to].map((bound) => translateInt(bound, scope));
  return { from, count: countBetween(scope, from, to) };
}

/** A scope in which the loop's variable has this value. */
export function enterLoop({ name, place, element }: Loop, index: Node, outer: Scope): Scope {
  const scope = outer.child();
  const readOnly = 'it is a loop variable';
  scope.declare(name, place, { type: scalar(index), value: scalar(index), readOnly });
  if (element) {
    const value = materialise(scope.g, translate(element.value, scope));
    scope.declare(element.name, place, { type: value, value, readOnly });
  }
  return scope;
}

export function unrollLoop(loop: Loop, scope: Scope, body: Body): Node {
  const { g, translation } = scope;
  const { from, count } = loopRange(loop, scope);
  if (count.kind !== 'constant') throw new UnknownSize(loop.to.place, count);
  const iterations = Math.max(0, count.value);
  translation.unrolled += iterations;
  if (translation.unrolled > LIMITS.unrolledIterations) {
    const limit = formatCount(LIMITS.unrolledIterations);
    throw new ProgramError(
      loop.place,
      `loops that draw step by step, or whose sizes vary, are written out, and these pass the limit of ${limit} iterations.`,
    );
  }
  const { copies } = translation;
  translation.copies *= iterations;
  try {
    return g.total(range(iterations).map((n) => body(enterLoop(loop, g.add(from, n), scope))));
  } finally {
    translation.copies = copies;
  }
}

function windowsOf(loop: Loop, from: Node, most: number, scope: Scope): Window[] {
  const { g } = scope;
  const first = enterLoop({ ...loop, element: undefined }, from, scope);
  return footprintsOf(loop, scope)
    .filter(({ variable }) => !variable.type.shape.includes(0))
    .map((footprint) => {
      const starts = footprint.reaches.map((reach) =>
        reach.kind === 'whole' ? undefined : g.sub(translateInt(reach.index, first), 1),
      );
      return new Window(g, footprint, starts, most);
    });
}

/** A loop whose length varies with an outer one runs to its longest, and the extra iterations count for nothing. */
export function translateLoop(loop: Loop, scope: Scope, body: Body): Node {
  const { g, translation } = scope;
  const { from, count } = loopRange(loop, scope);
  const most = translation.largest(count);
  if (most === undefined || Number.isNaN(most)) throw new UnknownSize(loop.to.place, count);
  if (most <= 0) return g.real(0);
  const isShort =
    most === 1 ||
    (most * translation.copies <= Math.min(MOST_COPIES, g.unrollExtent) && contains(loop.body, 'assignment'));
  if (isShort && count.kind === 'constant') return unrollLoop(loop, scope, body);

  const windows = windowsOf(loop, from, most, scope);
  const { loops, body: made } = g.nest([most], ([step]) => {
    const inner = scope.child();
    const iteration = new Iteration(inner, step, windows, loop.place);
    const isLive = isLess(g, step, count);
    translation.loops.push({ index: step });
    try {
      const density = translation.where(isLive, () => body(enterLoop(loop, g.add(from, step), inner)));
      return { iteration, rows: iteration.rows(isLive), density: g.ifLess(0, isLive, density, 0) };
    } catch (error) {
      if (!(error instanceof UnknownSize && error.node?.free.includes(step))) throw error;
      iteration.abandon();
      return undefined;
    } finally {
      translation.loops.pop();
    }
  });
  return made ? g.sumOver(loops, made.iteration.finish(made.rows, made.density)) : unrollLoop(loop, scope, body);
}
