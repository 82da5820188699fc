// The guide's proposal and the model's density, each for one step of a sequence.

import type { Operand } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { isConstant } from '../../ir/node.ts';
import { Distribution } from '../../lang/distribution.ts';
import { isEqual, not } from '../../lang/logic.ts';
import type { Scope } from '../../lang/scope.ts';
import { logDensityOf, MODEL_RULES } from '../../lang/statements.ts';
import type { Block } from '../../lang/syntax.ts';
import { ProgramError, unsupported } from '../../lang/syntax.ts';
import type { Check } from '../../lang/translation.ts';
import type { Value } from '../../lang/value.ts';
import { isScalar, markStored, materialise, sameShape } from '../../lang/value.ts';
import { statementsIn } from '../../lang/walk.ts';
import { product, sum } from '../../math/arrays.ts';
import { requireSameSupport, variateOf } from '../ancestry.ts';
import type { Outline } from '../outline.ts';
import type { StepTilde } from './step.ts';
import { StepTranslator } from './step.ts';
import type { Read } from './window.ts';
import { StateWindow, stateIn } from './window.ts';

/** The number of steps. Throws unless every latent has that many rows. */
export function stepCount({ latents, program }: Outline): number {
  const [steps] = latents[0].type.shape;
  for (const {
    declaration: { name, place, structure },
    type,
  } of latents) {
    if (type.element === 'int' || structure)
      throw new ProgramError(
        place,
        `"${name}" is ${structure ? `a ${structure}` : 'discrete'}, and a state has to be plain reals.`,
      );
    if (isScalar(type) || type.shape[0] !== steps)
      throw new ProgramError(
        place,
        `"${name}" does not have one row for each step. What all steps share belongs in "model parameters".`,
      );
  }
  if (!program.guide)
    throw new ProgramError(
      latents[0].declaration.place,
      'there is no guide block to propose each state from the one before.',
    );
  return steps;
}

export function stateSizeOf({ latents }: Outline): number {
  return sum(latents.map(({ type }) => product(type.shape.slice(1))));
}

/** A step's own noise, in the order in which the guide first draws each latent. */
function noiseIn({ latents, program, dataScope }: Outline, array: Node, first: Operand): Value[] {
  const drawn = statementsIn(program.guide?.body ?? []).flatMap((own) =>
    own.kind === 'tilde' ? [variateOf(own.variate).name] : [],
  );
  const ordered = latents.toSorted((a, b) => drawn.indexOf(a.declaration.name) - drawn.indexOf(b.declaration.name));
  const values = stateIn(dataScope.g, ordered, array, first);
  return latents.map((latent) => markStored(values[ordered.indexOf(latent)]));
}

export interface Proposal {
  readonly state: readonly Value[];
  readonly logDensity: Node;
  readonly readsPrevious: boolean;
  /** That each row is drawn just once. */
  readonly coverage: readonly Check[];
}

/** `noise` has the step's standard normal draws from `first` on. */
export function proposeStep(
  outline: Outline,
  dataScope: Scope,
  now: Node,
  previous: readonly Value[],
  noise: Node,
  first: Operand = 0,
): Proposal {
  const { latents, program } = outline;
  const { g, translation } = dataScope;
  const guide = program.guide as Block;
  const draws = noiseIn(outline, noise, first);
  const window = new StateWindow(latents, previous, [...draws]);
  const drawCounts: Node[] = latents.map(() => g.real(0));
  let readsPrevious = false;

  const tilde: StepTilde = (statement, scope, side) => {
    const { place, truncation } = statement;
    const { name, indices } = variateOf(statement.variate);
    const latent = latents.findIndex(({ declaration }) => declaration.name === name);
    const before = window.reads.length;
    const variate = side(statement.variate);
    if (
      latent < 0 ||
      truncation ||
      indices.length > 1 ||
      !sameShape(variate, draws[latent]) ||
      translation.loops.length > 0
    ) {
      if (window.reference) throw new ProgramError(place, 'each "~" in the guide must draw one whole row of a latent.');
      return g.real(0);
    }
    variate.at(variate.shape.map(() => g.int(0)));
    const own = window.reads.length;
    const distribution = new Distribution(translation, statement.distribution, statement.args.map(side), place);
    if (distribution.family.noise !== 'normal') throw unsupported(place, `proposing from ${statement.distribution}`);
    const value = materialise(g, distribution.draw(draws[latent]));
    const { reference } = window;
    if (!reference) return g.real(0);

    const isCurrent = ({ row }: Read): boolean => StateWindow.lag(reference, row) === 0;
    const read = window.reads.slice(own);
    if (
      !isCurrent(window.reads[before]) ||
      read.some((other) => isCurrent(other) && (other.latent === latent || isConstant(drawCounts[other.latent], 0)))
    )
      throw new ProgramError(place, 'this reads a state that has not been drawn yet.');
    requireSameSupport(latents[latent], distribution, statement, scope);
    const [{ isLive }, old] = [translation, window.current[latent]];
    const isFirst = isConstant(drawCounts[latent], 0);
    window.current[latent] = isFirst
      ? value
      : materialise(g, { ...old, at: (at) => g.ifLess(0, isLive, value.at(at), old.at(at)) });
    drawCounts[latent] = g.add(drawCounts[latent], isLive);
    readsPrevious ||= !read.every(isCurrent);
    return distribution.logDensity(value, draws[latent]);
  };
  const translator = new StepTranslator(latents, window, now, stepCount(outline), tilde);
  const logDensity = translator.block(guide.body, outline.scopeWith(dataScope, 'phi', 0, window.variables()), {
    name: 'guide',
    tilde: logDensityOf,
  });
  const checks = translation.checks.length;
  for (const [n, count] of drawCounts.entries())
    translation.forbid(
      not(g, isEqual(g, count, 1)),
      guide.place,
      `the guide must draw each row of "${latents[n].declaration.name}" exactly once.`,
    );
  return { state: window.current, logDensity, readsPrevious, coverage: translation.checks.slice(checks) };
}

export function densityOfStep(
  outline: Outline,
  dataScope: Scope,
  now: Node,
  previous: readonly Value[],
  current: readonly Value[],
): Node {
  const { latents, program } = outline;
  const { g, translation } = dataScope;
  const window = new StateWindow(latents, previous, [...current]);
  const translator = new StepTranslator(latents, window, now, stepCount(outline), logDensityOf);
  const scope = outline.scopeWith(dataScope, 'theta', 0, window.variables());
  translation.added = [];
  const transformed = translator.block(program['transformed parameters']?.body ?? [], scope, {
    name: 'transformed parameters',
  });
  return g.add(transformed, translator.block(program.model?.body ?? [], scope.child(), MODEL_RULES));
}
