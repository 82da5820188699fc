import type { Node } from '../ir/node.ts';
import { assign, assignWhole } from './assignments.ts';
import { declaredBounds, declaredType, requireBounds } from './declarations.ts';
import { Distribution } from './distribution.ts';
import { callAt, translate, translateCall, translateCondition } from './expressions.ts';
import { choose, not } from './logic.ts';
import { assignedIn } from './loops/footprint.ts';
import { type Body, translateLoop } from './loops/loop.ts';
import type { Scope, Variable } from './scope.ts';
import {
  type Branch,
  type Expression,
  type Loop,
  ProgramError,
  type Statement,
  type Tilde,
  unsupported,
} from './syntax.ts';
import { layered } from './updates.ts';
import { unsetValue, type Value, VOID } from './value.ts';
import { contains } from './walk.ts';

/** What the statements that add to a density mean in the block being translated. */
export interface BlockRules {
  readonly name: string;
  /** The log density that a `~` adds. A block without this rule has no `~`. */
  readonly tilde?: (statement: Tilde, scope: Scope) => Node;
  readonly allowsTarget?: boolean;
  /** Set where each `~` draws its left side. It takes the loops that hold one. */
  readonly drawingLoop?: (loop: Loop, scope: Scope, body: Body) => Node;
  /** Set in a function. */
  readonly onReturn?: (value: Value | undefined, scope: Scope, statement: Statement) => void;
}

function noted({ variate, distribution, place }: Tilde, args: readonly Value[], { translation }: Scope): Distribution {
  if (variate.kind === 'name') translation.outcomes.set(variate.name, { distribution, args });
  return new Distribution(translation, distribution, args, place);
}

export function distributionOf(statement: Tilde, scope: Scope): Distribution {
  return noted(
    statement,
    statement.args.map((arg) => translate(arg, scope)),
    scope,
  );
}

/** A `~` as Stan means it. */
export function logDensityOf(
  statement: Tilde,
  scope: Scope,
  side = (part: Expression): Value => translate(part, scope),
): Node {
  const { distribution: name, place, truncation } = statement;
  const [variate, ...args] = [statement.variate, ...statement.args].map(side);
  const own = scope.translation.callOwn?.(`${name}_lpdf`, [variate, ...args], callAt(scope, place));
  if (own && truncation) throw unsupported(place, 'truncating a distribution of your own');
  if (own) return own.at([]);
  const distribution = noted(statement, args, scope);
  if (!truncation) return distribution.logDensity(variate);
  const [lower, upper] = [truncation.lower, truncation.upper].map((end) => end && translate(end, scope));
  return scope.g.sub(distribution.logDensity(variate), distribution.logTruncatedMass(variate, lower, upper));
}

export const MODEL_RULES: BlockRules = { name: 'model', tilde: logDensityOf, allowsTarget: true };

/** Translates a block's statements into `scope`, and returns the log density that they add. */
export function translateBlock(body: readonly Statement[], scope: Scope, rules: BlockRules): Node {
  const density = scope.g.total(body.map((statement) => translateStatement(statement, scope, rules)));
  for (const statement of body) {
    if (statement.kind !== 'declaration' || !(statement.lower || statement.upper || statement.structure)) continue;
    const value = scope.read(statement.name, statement.place);
    requireBounds(statement, value, declaredBounds(statement, value, scope), scope);
  }
  return density;
}

/** Unless the data settles the condition, both sides are translated, and each variable then takes one's value. */
function translateBranch(branch: Branch, scope: Scope, rules: BlockRules): Node {
  const { g, translation } = scope;
  const truth = translateCondition(branch.condition, scope);
  if (truth.kind === 'constant')
    return translateStatement(truth.value > 0 ? branch.yes : branch.no, scope.child(), rules);
  if (rules.drawingLoop && contains(branch, 'tilde'))
    throw unsupported(branch.place, 'drawing under an "if" that shared data does not settle');
  const names = [...assignedIn([branch], scope).keys()];
  const outer = names.map((name) => scope.find(name) as Variable);
  const [yes, no] = [branch.yes, branch.no].map((side, n) => {
    const inner = scope.child();
    const shadows = names.map((name, place) => inner.shadow(name, { ...outer[place] }));
    const density = translation.where(n === 0 ? truth : not(g, truth), () => translateStatement(side, inner, rules));
    return { density, values: shadows.map(({ value, type }) => value ?? unsetValue(g, type)) };
  });
  for (const [n, variable] of outer.entries()) {
    const [a, b] = [yes.values[n], no.values[n]];
    variable.value = layered(g, variable.type, [a, b], (at) =>
      choose(
        g,
        truth,
        () => a.at(at),
        () => b.at(at),
      ),
    );
  }
  return g.ifLess(0, truth, yes.density, no.density);
}

export function translateStatement(statement: Statement, scope: Scope, rules: BlockRules): Node {
  const { g, translation } = scope;
  const earlier = translation.added?.length ?? 0;
  translation.countStatement(statement.place);
  const density = densityOf(statement, scope, rules) ?? g.real(0);
  return g.total([density, ...(translation.added?.splice(earlier) ?? [])]);
}

function densityOf(statement: Statement, scope: Scope, rules: BlockRules): Node | undefined {
  const { g, translation } = scope;
  const { place } = statement;
  switch (statement.kind) {
    case 'declaration': {
      const type = declaredType(statement, scope);
      scope.declare(statement.name, place, { type, value: type.shape.includes(0) ? unsetValue(g, type) : undefined });
      if (statement.initial) assignWhole(statement.name, translate(statement.initial, scope), place, scope);
      return undefined;
    }
    case 'assignment':
      assign(statement, scope);
      return undefined;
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
    case 'if':
      return translateBranch(statement, scope, rules);
    case 'for': {
      const body: Body = (inner) => translateStatement(statement.body, inner, rules);
      return ((contains(statement, 'tilde') && rules.drawingLoop) || translateLoop)(statement, scope, body);
    }
    case 'call':
      if (translateCall(statement.value, scope) === VOID) return undefined;
      throw new ProgramError(
        place,
        `the result of ${statement.value.name} is not used. Only a void function can be a statement.`,
      );
    case 'return':
      if (!rules.onReturn) throw new ProgramError(place, '"return" is allowed only in a function.');
      rules.onReturn(statement.value && translate(statement.value, scope), scope, statement);
      return undefined;
    case 'reject':
      translation.forbid(g.real(1), place, `the program rejects: "${statement.message.slice(0, 200)}"`);
      return undefined;
    case 'unsupported':
      throw unsupported(place, statement.construct);
  }
}
