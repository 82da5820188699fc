import type { Node } from '../ir/node.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { product, range } from '../math/arrays.ts';
import { Distribution } from './distribution.ts';
import { translate } from './expressions.ts';
import { sizeFrom } from './functions.ts';
import type { Scope } from './scope.ts';
import { type Declaration, type Loop, type Place, ProgramError, type Statement, type Tilde } from './syntax.ts';
import { describeType, isScalar, materialise, sameShape, scalar, type Type, type Value } from './value.ts';

/** What the statements that add to a density mean in the block being translated. */
export interface BlockRules {
  readonly name: string;
  /** The log density that a `~` adds. A block without this rule has no `~`. */
  readonly tilde?: (statement: Tilde, scope: Scope) => Node;
  readonly allowsTarget?: boolean;
  /** Translates a loop in its own way, or gives nothing to have it summed over. */
  readonly loop?: (loop: Loop, scope: Scope) => Node | undefined;
}

export function declaredType({ element, sizes, name, place }: Declaration, scope: Scope): Type {
  const shape = sizes.map((size) => sizeFrom(translate(size, scope), size.place));
  if (shape.some((extent) => extent < 0))
    throw new ProgramError(place, `"${name}" has a negative size: [${shape.join(', ')}].`);
  if (product(shape.filter((extent) => extent > 0)) > LIMITS.dataValues) {
    throw new ProgramError(place, `"${name}" has more than the limit of ${formatCount(LIMITS.dataValues)} values.`);
  }
  return { element, shape };
}

export interface Bounds {
  readonly lower?: Value;
  readonly upper?: Value;
}

/** The bounds of a declaration, each repeated to the variable's shape. */
export function declaredBounds(declaration: Declaration, type: Type, scope: Scope): Bounds {
  const [lower, upper] = [declaration.lower, declaration.upper].map((expression) => {
    if (!expression) return undefined;
    const bound = translate(expression, scope);
    if (isScalar(bound)) return { ...bound, shape: type.shape };
    if (sameShape(bound, type)) return bound;
    throw new ProgramError(expression.place, `${describeType(type)} cannot have ${describeType(bound)} as a bound.`);
  });
  return { lower, upper };
}

/** Requires every element of a variable to lie within its declared bounds. */
export function requireBounds(
  { name, place }: Declaration,
  value: Value,
  { lower, upper }: Bounds,
  scope: Scope,
): void {
  const { g, translation } = scope;
  g.sum(value.shape, (at) => {
    if (lower) translation.requireAtMost(lower.at(at), value.at(at), place, `"${name}" is below its lower bound.`);
    if (upper) translation.requireAtMost(value.at(at), upper.at(at), place, `"${name}" is above its upper bound.`);
    return g.real(0);
  });
}

export function distributionOf({ distribution, args, place }: Tilde, scope: Scope): Distribution {
  const values = args.map((arg) => translate(arg, scope));
  return new Distribution(scope.translation, distribution, values, place);
}

/** A `~` as Stan means it. */
export function logDensityOf(statement: Tilde, scope: Scope): Node {
  return distributionOf(statement, scope).logDensity(translate(statement.variate, scope));
}

/** Translates a block's statements into `scope`, and returns the log density that they add. */
export function translateBlock(body: readonly Statement[], scope: Scope, rules: BlockRules): Node {
  const density = scope.g.total(body.map((statement) => translateStatement(statement, scope, rules)));
  for (const statement of body) {
    if (statement.kind !== 'declaration' || !(statement.lower || statement.upper)) continue;
    const value = scope.read(statement.name, statement.place);
    requireBounds(statement, value, declaredBounds(statement, value, scope), scope);
  }
  return density;
}

function assign(name: string, value: Value, place: Place, scope: Scope): void {
  const { g } = scope;
  const variable = scope.assignable(name, place);
  const { type } = variable;
  const promotes = type.element === 'real' && value.element === 'int';
  if (!sameShape(type, value) || !(type.element === value.element || promotes)) {
    throw new ProgramError(place, `"${name}" is ${describeType(type)} and cannot hold ${describeType(value)}.`);
  }
  variable.value = materialise(g, promotes ? { ...type, at: (indices) => g.toReal(value.at(indices)) } : value);
}

function translateStatement(statement: Statement, scope: Scope, rules: BlockRules): Node {
  const { g } = scope;
  const { place } = statement;
  switch (statement.kind) {
    case 'declaration':
      scope.declare(statement.name, place, { type: declaredType(statement, scope) });
      if (statement.initial) assign(statement.name, translate(statement.initial, scope), place, scope);
      return g.real(0);
    case 'assignment':
      assign(statement.name, translate(statement.value, scope), place, scope);
      return g.real(0);
    case 'tilde':
      if (!rules.tilde) throw new ProgramError(place, `"~" is not allowed in the ${rules.name} block.`);
      return rules.tilde(statement, scope);
    case 'increment': {
      if (!rules.allowsTarget) throw new ProgramError(place, `"target +=" is not allowed in the ${rules.name} block.`);
      const value = translate(statement.value, scope);
      return g.sum(value.shape, value.at);
    }
    case 'block':
      return translateBlock(statement.body, scope.child(), rules);
    case 'for':
      return rules.loop?.(statement, scope) ?? sumLoop(statement, scope, rules);
  }
}

export function loopRange(loop: Loop, scope: Scope): { from: number; count: number } {
  const [from, to] = [loop.from, loop.to].map((bound) => sizeFrom(translate(bound, scope), bound.place));
  return { from, count: Math.max(0, to - from + 1) };
}

/** Translates a loop's body for one value of its variable, in a scope of its own. */
export function translateIteration({ name, place, body }: Loop, index: Node, scope: Scope, rules: BlockRules): Node {
  const value = scalar(index);
  scope.declare(name, place, { type: value, value, readOnly: 'it is a loop variable' });
  return translateStatement(body, scope, rules);
}

function sumLoop(loop: Loop, scope: Scope, rules: BlockRules): Node {
  const { from, count } = loopRange(loop, scope);
  const barrier = 'a loop that changes a variable from outside it is not supported';
  return scope.g.sum([count], ([index]) =>
    translateIteration(loop, scope.g.add(index, from), scope.child(barrier), rules),
  );
}

/** Writes a loop out, as it must be when an iteration makes what the next one reads. */
export function unrollLoop(loop: Loop, scope: Scope, rules: BlockRules): Node {
  const { g, translation } = scope;
  const { from, count } = loopRange(loop, scope);
  translation.unrolled += count;
  if (translation.unrolled > LIMITS.unrolledIterations) {
    const limit = formatCount(LIMITS.unrolledIterations);
    throw new ProgramError(
      loop.place,
      `loops that draw one step from another are written out, and these pass the limit of ${limit} iterations.`,
    );
  }
  return g.total(range(count).map((n) => translateIteration(loop, g.int(from + n), scope.child(), rules)));
}
