// Translates a block for a single step of a sequence, whose number is left open. Each statement counts at the step of
// the latest state that it reads.

import { lookUp } from '../../errors.ts';
import type { Node } from '../../ir/node.ts';
import { converted } from '../../lang/assignments.ts';
import { callAt, translate } from '../../lang/expressions.ts';
import { FAMILIES } from '../../lang/families/index.ts';
import { allOf, isAtMost } from '../../lang/logic.ts';
import { enterLoop, loopRange } from '../../lang/loops/loop.ts';
import type { Scope } from '../../lang/scope.ts';
import type { BlockRules } from '../../lang/statements.ts';
import { translateStatement } from '../../lang/statements.ts';
import type { Assignment, Declaration, Expression, Statement, Tilde } from '../../lang/syntax.ts';
import { ProgramError } from '../../lang/syntax.ts';
import type { Value } from '../../lang/value.ts';
import { arrayRank, isScalar, markStored, partAt, scalar } from '../../lang/value.ts';
import { expressionsIn, namesIn, statementsIn } from '../../lang/walk.ts';
import type { Declared } from '../drawable.ts';
import { knownValues } from '../drawable.ts';
import type { Read } from './window.ts';
import { StateWindow } from './window.ts';

/** The density that a `~` adds. `side` translates its variate or an argument, for this step. */
export type StepTilde = (statement: Tilde, scope: Scope, side: (expression: Expression) => Value) => Node;

/** A statement as it is for one value of its counter, which runs from `from` to `to`. */
interface Repeated {
  readonly from: number;
  readonly to: number;
  readonly at: (counter: Node) => Node;
}

const CARRIES_ONLY_STATE = 'a particle filter carries only the state from step to step';

export class StepTranslator {
  /** The latents, and the variables that are worked out from them. */
  private readonly dependent: Set<string>;

  /** `now` counts from 0. */
  constructor(
    latents: readonly Declared[],
    private readonly window: StateWindow,
    private readonly now: Node,
    private readonly steps: number,
    private readonly tilde: StepTilde,
  ) {
    this.dependent = new Set(latents.map(({ declaration }) => declaration.name));
  }

  /** This step's part of the block's log density. */
  block(body: readonly Statement[], scope: Scope, rules: BlockRules): Node {
    return scope.g.total(body.map((statement) => this.statement(statement, scope, rules)));
  }

  private statement(statement: Statement, scope: Scope, given: BlockRules): Node {
    const { g } = scope;
    const rules: BlockRules = {
      ...given,
      tilde: given.tilde && ((own, inner) => this.tilde(own, inner, (side) => translate(side, inner))),
    };
    const names = namesIn(statementsIn([statement]).flatMap(expressionsIn));
    this.window.place = statement.place;
    if (![...names].some((name) => this.dependent.has(name)))
      return g.ifLess(this.now, 1, translateStatement(statement, scope, given), 0);
    if (statement.kind === 'block') return this.block(statement.body, scope.child(), given);
    if (statement.kind === 'declaration' || statement.kind === 'assignment')
      return this.define(statement, scope, given);

    const repeated = this.repeatedForm(statement, scope, rules);
    const lags = repeated
      ? this.probe(scope, () => repeated.at(this.now)).map(({ row }) => StateWindow.lag(this.now, row))
      : [];
    if (repeated && lags.length > 0 && lags.every((lag) => lag !== undefined)) {
      const ahead = Math.min(...lags);
      return this.during(repeated.from - ahead, repeated.to - ahead, this.now, scope, () =>
        repeated.at(g.add(this.now, ahead)),
      );
    }
    const once = (): Node => translateStatement(statement, scope.child(CARRIES_ONLY_STATE), rules);
    const latest = Math.max(0, ...knownValues(this.probe(scope, once).map(({ row }) => row)));
    return this.during(latest, latest, g.int(latest), scope, once);
  }

  /** A variable that depends on the latents is never worked out whole, but only where it is read. */
  private define(statement: Declaration | Assignment, scope: Scope, rules: BlockRules): Node {
    const { name, place } = statement;
    const isDeclaration = statement.kind === 'declaration';
    const expression = isDeclaration ? statement.initial : statement.value;
    if (
      !expression ||
      (isDeclaration
        ? statement.lower || statement.upper || statement.structure
        : statement.indices.length > 0 || scope.find(name)?.value)
    )
      throw new ProgramError(
        place,
        `"${name}" depends on the latents, so it must be assigned whole, once, and have no constraint.`,
      );
    if (isDeclaration) translateStatement({ ...statement, initial: undefined }, scope, rules);
    const variable = scope.assignable(name, place);
    const { type } = variable;
    const value = (): Value => converted(callAt(scope, place), `"${name}"`, type, translate(expression, scope));
    variable.value = markStored({ ...type, at: (at) => value().at(at) });
    this.dependent.add(name);
    return scope.g.real(0);
  }

  /** A loop, or a `~` over many elements. */
  private repeatedForm(statement: Statement, scope: Scope, rules: BlockRules): Repeated | undefined {
    if (statement.kind === 'for') {
      const [from, count] = knownValues(Object.values(loopRange(statement, scope)));
      if (count === undefined) return undefined;
      return {
        from,
        to: from + count - 1,
        at: (counter) =>
          translateStatement(statement.body, enterLoop(statement, counter, scope.child(CARRIES_ONLY_STATE)), rules),
      };
    }
    if (statement.kind !== 'tilde' || statement.truncation) return undefined;
    const family = lookUp(FAMILIES, statement.distribution);
    const isMany = (value: Value): boolean =>
      family?.isElementwise ? !isScalar(value) : value.shape.length > 1 && arrayRank(value) > 0;
    let many: Value | undefined;
    this.probe(scope, () => {
      many = [statement.variate, ...statement.args].map((side) => translate(side, scope)).find(isMany);
    });
    const sideAt =
      (counter: Node) =>
      (side: Expression): Value => {
        const value = translate(side, scope);
        if (!isMany(value)) return value;
        return family?.isElementwise ? scalar(value.at([counter])) : partAt(value, [counter]);
      };
    return many && { from: 0, to: many.shape[0] - 1, at: (counter) => this.tilde(statement, scope, sideAt(counter)) };
  }

  /** The rows of the latents that something reads. Nothing else is kept of it. */
  private probe({ translation }: Scope, make: () => unknown): Read[] {
    const { window } = this;
    const [reads, checks] = [window.reads.length, translation.checks.length];
    window.reference = undefined;
    make();
    translation.checks.length = checks;
    return window.reads.splice(reads);
  }

  private during(first: number, last: number, reference: Node, { g, translation }: Scope, make: () => Node): Node {
    const { now, steps, window } = this;
    if (last < first) return g.real(0);
    const isLive = allOf(g, [
      ...(first > 0 ? [isAtMost(g, first, now)] : []),
      ...(last < steps - 1 ? [isAtMost(g, now, last)] : []),
    ]);
    window.reference = reference;
    return g.ifLess(0, isLive, translation.where(isLive, make), 0);
  }
}
