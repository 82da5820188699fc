// Which part of a variable each iteration of a loop can assign, as far as the text of the loop shows.
import { incrementOf } from '../assignments.ts';
import type { Scope, Variable } from '../scope.ts';
import type { Assignment, Expression, Loop, Statement } from '../syntax.ts';
import { isScalar } from '../value.ts';
import { areAlike, expressionsIn, namesIn, partsOf, statementsIn } from '../walk.ts';

/** Along one axis: at one index that moves with the loop, at one that stays put, or anywhere. */
export type Reach = { readonly kind: 'moving' | 'pinned'; readonly index: Expression } | { readonly kind: 'whole' };

export interface Footprint {
  readonly name: string;
  readonly variable: Variable;
  readonly reaches: readonly Reach[];
  /** Set if the loop never reads the variable, and either only adds to it or only sets parts of it. */
  readonly defers?: 'adds' | 'sets';
}

/** The variables from outside that these statements assign, with the assignments. */
export function assignedIn(body: readonly Statement[], scope: Scope): Map<string, Assignment[]> {
  const byName = new Map<string, Assignment[]>();
  for (const statement of statementsIn(body)) {
    if (statement.kind !== 'assignment' || !scope.find(statement.name)) continue;
    // An outer loop already collects these.
    if (scope.assignable(statement.name, statement.place).deferral) continue;
    byName.set(statement.name, [...(byName.get(statement.name) ?? []), statement]);
  }
  return byName;
}

export function footprintsOf(loop: Loop, scope: Scope): Footprint[] {
  const assigned = assignedIn([loop.body], scope);
  const isFixedInt = (name: string): boolean => {
    const value = scope.find(name)?.value;
    return !assigned.has(name) && value?.element === 'int' && isScalar(value);
  };
  // Arithmetic on ints from outside, which is safe to work out before the loop.
  const isFixed = (index: Expression): boolean =>
    partsOf([index]).every((part) => {
      if (part.kind === 'binary') return ['+', '-', '*'].includes(part.operator);
      return part.kind === 'name' ? isFixedInt(part.name) : part.kind === 'number' && part.integer;
    });
  const moves = (index: Expression): boolean => {
    if (index.kind === 'name') return index.name === loop.name;
    if (index.kind !== 'binary' || !['+', '-'].includes(index.operator)) return false;
    return (
      (moves(index.left) && isFixed(index.right)) ||
      (index.operator === '+' && isFixed(index.left) && moves(index.right))
    );
  };

  return [...assigned].map(([name, assignments]): Footprint => {
    const variable = scope.find(name) as Variable;
    const reaches = variable.type.shape.map((_, axis): Reach => {
      const index = assignments[0].indices[axis];
      if (!assignments.every(({ indices }) => indices[axis] && areAlike(indices[axis], index)))
        return { kind: 'whole' };
      if (moves(index)) return { kind: 'moving', index };
      return isFixed(index) ? { kind: 'pinned', index } : { kind: 'whole' };
    });
    if (reaches.some(({ kind }) => kind === 'moving')) return { name, variable, reaches };

    const adds = assignments.every(incrementOf);
    const readBy = (statement: Statement): Expression[] =>
      adds && statement.kind === 'assignment' && statement.name === name
        ? [...statement.indices, incrementOf(statement) as Expression]
        : expressionsIn(statement);
    const isRead = namesIn(statementsIn([loop.body]).flatMap(readBy)).has(name);
    const sets = assignments.every(({ indices }) => indices.length > 0);
    return { name, variable, reaches, defers: isRead ? undefined : adds ? 'adds' : sets ? 'sets' : undefined };
  });
}
