import type { Graph } from '../../ir/graph.ts';
import type { Input, Write } from '../../ir/node.ts';
import { positions, postOrder } from '../../ir/node.ts';
import { requireRoom, scheduleWithinLimits } from '../../ir/room.ts';
import type { Output } from '../../ir/schedule.ts';
import { groupBy } from '../../math/arrays.ts';
import type { Parameter } from '../../model/model.ts';
import type { Arena } from './arena.ts';
import type { Level, Slot, Stage } from './runner.ts';

/** An array that a stage fills for each row. */
export interface Filled {
  readonly target: Input;
  readonly level: Level;
  readonly outputs: readonly Output[];
}

export interface Product {
  readonly parameter: Parameter;
  readonly isTransposed: boolean;
  readonly from: Input;
  readonly into: Input;
  readonly level: Level;
}

export type DenseStep = Stage | (Omit<Product, 'from' | 'into'> & { readonly from: Slot; readonly into: Slot });

/** The array that is the sum of these writes. Where they all cover it in one way, it needs no clearing first. */
export function filledBy(g: Graph, target: Input, level: Level, writes: readonly Write[]): Filled {
  const [first] = writes;
  const isWhole =
    first &&
    positions(first.loops) === target.size &&
    first.at === g.position(first.loops) &&
    writes.every(
      ({ loops, at }) =>
        at === first.at && loops.length === first.loops.length && loops.every((index, n) => index === first.loops[n]),
    );
  const index = g.index(0, target.size);
  const write = isWhole
    ? { ...first, value: g.total(writes.map(({ value }) => value)) }
    : { loops: [index], at: index, value: g.load(g.table(target.size, writes), index) };
  return { target, level, outputs: [{ ...write, target, mode: 'set' }] };
}

function inputsOf({ outputs }: Filled): Input[] {
  return postOrder(outputs.flatMap(({ at, value }) => [at, value])).filter((node) => node.kind === 'input');
}

/** Puts stages between the products. Each array is filled as soon as it can be, so that those that share work fuse. */
export function interleave(arena: Arena, arrays: readonly Filled[], products: readonly Product[]): DenseStep[] {
  const awaited = new Set(products.map(({ into }) => into));
  let waiting = arrays.map((array) => ({ array, inputs: inputsOf(array) }));
  const readyStages = (): Stage[] => {
    const ready = waiting.filter(({ inputs }) => !inputs.some((input) => awaited.has(input)));
    waiting = waiting.filter((own) => !ready.includes(own));
    return groupBy(ready, ({ array }) => array.level).map((group): Stage => {
      const { level } = group[0].array;
      const routine = scheduleWithinLimits(group.flatMap(({ array }) => array.outputs));
      const slotsOf = (inputs: readonly Input[]): Map<Input, Slot> =>
        new Map(
          inputs.flatMap((input) => {
            const slot = arena.find(input, level);
            return slot ? [[input, slot] as const] : [];
          }),
        );
      requireRoom(routine, 0);
      for (const { array } of group) arena.place(array.target, level);
      return {
        level,
        routine,
        reads: slotsOf(group.flatMap(({ inputs }) => inputs)),
        writes: slotsOf(group.map(({ array }) => array.target)),
      };
    });
  };
  const steps = products.flatMap((own): DenseStep[] => {
    const stages = readyStages();
    awaited.delete(own.into);
    return [...stages, { ...own, from: arena.place(own.from, own.level), into: arena.place(own.into, own.level) }];
  });
  return [...steps, ...readyStages()];
}
