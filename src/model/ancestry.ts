// Runs a block forward, so that each `~` gives its left side a value: the guide block, and the model block for sleep.

import { isConstant, type Node } from '../ir/node.ts';
import { declaredBounds, spanOf } from '../lang/declarations.ts';
import type { Distribution } from '../lang/distribution.ts';
import { translate } from '../lang/expressions.ts';
import { enterLoop, loopRange, unrollLoop } from '../lang/loops/loop.ts';
import type { Scope } from '../lang/scope.ts';
import { type BlockRules, distributionOf, translateStatement } from '../lang/statements.ts';
import { type Expression, type Loop, ProgramError, type Statement, type Tilde, unsupported } from '../lang/syntax.ts';
import { markStored, type Type, type Value } from '../lang/value.ts';
import { expressionsIn, namesIn, statementsIn } from '../lang/walk.ts';
import { type Declared, type Drawable, knownValues } from './drawable.ts';

/** What differs between the blocks that are run forward. */
export interface Drawer {
  readonly block: string;
  /** The variable that a `~` draws. Throws if it is not one that this block may draw. */
  variableOf(statement: Tilde): Drawable;
  /** Takes the noise for a part of a variable, of this type. */
  noiseFor(statement: Tilde, type: Type): Value;
  draw(statement: Tilde, distribution: Distribution, noise: Value, scope: Scope): Value;
  afterDraw?(drawable: Drawable): void;
}

/** The variable on the left of a `~`, and the indices after it. */
export function variateOf(variate: Expression): { name?: string; indices: readonly Expression[] } {
  if (variate.kind === 'name') return { name: variate.name, indices: [] };
  if (variate.kind !== 'index') return { indices: [] };
  const inner = variateOf(variate.operand);
  return { name: inner.name, indices: [...inner.indices, ...variate.indices] };
}

/** The variables that statements read when they are run forward. */
export function namesReadBy(body: readonly Statement[]): Set<string> {
  const readsOf = (statement: Statement): readonly Expression[] =>
    statement.kind === 'tilde'
      ? [...statement.args, ...variateOf(statement.variate).indices]
      : expressionsIn(statement);
  return namesIn(statementsIn(body).flatMap(readsOf));
}

/** A latent's distribution has to cover exactly the values that its declaration allows. */
export function requireSameSupport(
  { declaration, type }: Declared,
  { support }: Distribution,
  statement: Tilde,
  scope: Scope,
): void {
  if (declaration.structure)
    throw unsupported(statement.place, `drawing "${declaration.name}", a ${declaration.structure},`);
  const lowest = support.above ?? support.atLeast;
  const { lower, upper } = declaredBounds(declaration, type, scope);
  const matches = (bound: Value | undefined, wanted: number | undefined): boolean => {
    if (!bound || wanted === undefined) return !bound && wanted === undefined;
    const { least, most } = spanOf(bound, scope);
    return type.shape.includes(0) || (least === wanted && most === wanted);
  };
  if (matches(lower, lowest) && matches(upper, support.atMost) && (type.element === 'int') === Boolean(support.integer))
    return;
  const bounds = [
    ...(lowest === undefined ? [] : [`lower=${lowest}`]),
    ...(support.atMost === undefined ? [] : [`upper=${support.atMost}`]),
  ];
  const needed = `${support.integer ? 'an int' : 'real'}, ${bounds.length > 0 ? `with <${bounds.join(', ')}>` : 'without bounds'}`;
  throw new ProgramError(
    statement.place,
    `the support of ${statement.distribution} does not match "${declaration.name}", which would have to be ${needed}.`,
  );
}

/** The type of what is left of a variable after some leading indices. */
function partType(type: Type, leading: number): Type {
  const shape = type.shape.slice(leading);
  return leading === 0 ? type : { element: shape.length === 0 ? 'real' : 'vector', shape };
}

function drawnFrom(statement: Tilde, scope: Scope): Distribution {
  if (statement.truncation) throw unsupported(statement.place, 'drawing from a truncated distribution');
  return distributionOf(statement, scope);
}

function drawPart(drawer: Drawer, statement: Tilde, scope: Scope): void {
  const drawable = drawer.variableOf(statement);
  const { type } = drawable.declared;
  const leading = variateOf(statement.variate).indices.map((expression, axis) => {
    const index = translate(expression, scope);
    const [value] =
      index.element === 'int' && index.shape.length === 0 ? knownValues([scope.translation.settled(index.at([]))]) : [];
    if (value >= 1 && value <= type.shape[axis]) return value - 1;
    throw new ProgramError(
      expression.place,
      'the index of a drawn element must be a known int within the declared size.',
    );
  });
  const distribution = drawnFrom(statement, scope);
  const noise = drawer.noiseFor(statement, partType(type, leading.length));
  drawable.set(leading, drawer.draw(statement, distribution, noise, scope), statement.place);
  drawer.afterDraw?.(drawable);
}

/** The `~` of a loop that draws every row of one variable, each without regard to the others. */
function rowwiseTilde(drawer: Drawer, loop: Loop, scope: Scope): Tilde | undefined {
  const [tilde, another] = statementsIn([loop.body]).filter(({ kind }) => kind !== 'declaration' && kind !== 'block');
  if (another || tilde?.kind !== 'tilde') return undefined;
  const { name, indices } = variateOf(tilde.variate);
  if (indices.length !== 1 || indices[0].kind !== 'name' || indices[0].name !== loop.name) return undefined;
  const { from, count } = loopRange(loop, scope);
  const coversAll = isConstant(from, 1) && isConstant(count, drawer.variableOf(tilde).declared.type.shape[0]);
  return coversAll && !namesReadBy([loop.body]).has(name as string) ? tilde : undefined;
}

/** Such a loop stays a loop, so that its code does not grow with the rows. */
function drawRows(drawer: Drawer, loop: Loop, statement: Tilde, scope: Scope): void {
  const drawable = drawer.variableOf(statement);
  const { type } = drawable.declared;
  const noise = drawer.noiseFor(statement, type);
  const at = ([row, ...rest]: readonly Node[]): Node => {
    const rowNoise = markStored({ ...partType(type, 1), at: (inner) => noise.at([row, ...inner]) });
    let drawn = rowNoise;
    const tilde = (_: Tilde, inner: Scope): Node => {
      drawn = drawer.draw(statement, drawnFrom(statement, inner), rowNoise, inner);
      return scope.g.real(0);
    };
    translateStatement(loop.body, enterLoop(loop, scope.g.add(row, 1), scope), { name: drawer.block, tilde });
    return drawn.at(rest);
  };
  drawable.set([], { ...noise, at }, statement.place);
  drawer.afterDraw?.(drawable);
}

export function drawingRules(drawer: Drawer): BlockRules {
  return {
    name: drawer.block,
    tilde: (statement, scope) => {
      drawPart(drawer, statement, scope);
      return scope.g.real(0);
    },
    drawingLoop: (loop, scope, body) => {
      const tilde = rowwiseTilde(drawer, loop, scope);
      if (!tilde) return unrollLoop(loop, scope, body);
      drawRows(drawer, loop, tilde, scope);
      return scope.g.real(0);
    },
  };
}
