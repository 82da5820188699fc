// Ancestral sampling: the model block is run forward, so that each `~` draws its left side, data included.

import { lookUp } from '../errors.ts';
import { declaredBounds } from '../lang/declarations.ts';
import { FAMILIES } from '../lang/families/index.ts';
import { translateBlock } from '../lang/statements.ts';
import { ProgramError, type Statement, type Tilde, unsupported } from '../lang/syntax.ts';
import type { Value } from '../lang/value.ts';
import { contains, statementsIn } from '../lang/walk.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { product } from '../math/arrays.ts';
import { type Drawer, drawingRules, namesReadBy, requireSameSupport, variateOf } from './ancestry.ts';
import { Drawable } from './drawable.ts';
import type { Draw } from './model.ts';
import { NoiseSource } from './noise.ts';
import type { Outline } from './outline.ts';
import { scoreWrittenGuide } from './written-guide.ts';

function tildesIn(body: readonly Statement[]): Tilde[] {
  return statementsIn(body).filter((statement) => statement.kind === 'tilde');
}

/** Leaves out the draws of variables that nothing reads, and any loop that then does nothing. */
function prune(body: readonly Statement[], isNeeded: (statement: Tilde) => boolean): Statement[] {
  return body.flatMap((statement): Statement[] => {
    if (statement.kind === 'tilde') return isNeeded(statement) ? [statement] : [];
    if (statement.kind === 'block') return [{ ...statement, body: prune(statement.body, isNeeded) }];
    if (statement.kind === 'if') {
      const side = (own: Statement): Statement => ({ kind: 'block', place: own.place, body: prune([own], isNeeded) });
      return [{ ...statement, yes: side(statement.yes), no: side(statement.no) }];
    }
    if (statement.kind !== 'for') return [statement];
    const [inner] = prune([statement.body], isNeeded);
    return inner && (contains(inner, 'tilde') || contains(inner, 'assignment')) ? [{ ...statement, body: inner }] : [];
  });
}

function neededStatements({ program, latents }: Outline): Statement[] {
  const body = program.model?.body ?? [];
  const increment = statementsIn(body).find(({ kind }) => kind === 'increment');
  if (increment) throw new ProgramError(increment.place, '"target +=" does not say how to draw.');
  const blocks = [program['transformed data'], program['transformed parameters'], program.model, program.guide];
  const read = namesReadBy(blocks.flatMap((block) => block?.body ?? []));
  const needed = new Set([...latents.map(({ declaration }) => declaration.name), ...read]);
  return prune(body, ({ variate }) => {
    const { name } = variateOf(variate);
    return name === undefined || needed.has(name);
  });
}

/**
 * A sample from the model, with -log q as its log weight, so that its score is the sleep gradient.
 * Throws the reason where the program does not say how to draw one.
 */
export function compileSleep(outline: Outline): Draw {
  const { program, inputs } = outline;
  const { g } = outline.dataScope;
  g.stepsLeft = LIMITS.translationSteps;
  const translation = outline.dataScope.translation.fresh();
  const noise = new NoiseSource(g);
  const body = neededStatements(outline);
  const drawnNames = new Set(tildesIn(body).map(({ variate }) => variateOf(variate).name));
  const latents = outline.latents.map((latent) => new Drawable(g, latent));
  const observed = inputs.data
    .filter(({ declaration }) => drawnNames.has(declaration.name))
    .map(({ declaration, variable }) => new Drawable(g, { declaration, type: variable.type }));
  const dataScope = outline.scopeWithData(
    translation,
    new Map(observed.map(({ declared, variable }) => [declared.declaration.name, variable])),
  );
  const layers = outline.layersOf(translation);
  const variables = latents.map(({ variable }) => variable);
  const modelScope = outline.scopeWith(dataScope, 'theta', 0, variables);

  const drawer: Drawer = {
    block: 'model',
    variableOf: ({ variate }) => {
      const drawable = [...latents, ...observed].find(
        ({ declared }) => declared.declaration.name === variateOf(variate).name,
      );
      if (!drawable) throw new ProgramError(variate.place, 'the left side of this "~" is not a latent or data.');
      return drawable;
    },
    noiseFor: ({ distribution, place }, type) => {
      if (noise.order.length + product(type.shape) > LIMITS.sleepDraws) {
        throw new ProgramError(place, `a sample takes more than the limit of ${formatCount(LIMITS.sleepDraws)} draws.`);
      }
      return noise.take(lookUp(FAMILIES, distribution)?.noise ?? 'normal', type);
    },
    draw: (statement, distribution, draws, scope) => {
      const drawable = drawer.variableOf(statement);
      if (latents.includes(drawable)) requireSameSupport(drawable.declared, distribution, statement, scope);
      return distribution.draw(draws);
    },
    afterDraw: (drawable) => {
      if (!latents.includes(drawable) || !latents.every((latent) => latent.isComplete)) return;
      translateBlock(program['transformed parameters']?.body ?? [], modelScope, { name: 'transformed parameters' });
    },
  };
  translateBlock(body, modelScope.child(), drawingRules(drawer));
  const missing = [...latents, ...observed].find((drawable) => !drawable.isComplete)?.declared.declaration;
  if (missing) throw new ProgramError(missing.place, `the model has no "~" for all of "${missing.name}".`);

  // A latent that can be drawn is either unbounded or positive.
  const unconstrained = ({ declared, variable }: Drawable): Value => {
    const value = variable.value as Value;
    const { offset, multiplier, place } = declared.declaration;
    if (offset || multiplier) throw unsupported(place, 'drawing a latent with an offset or a multiplier');
    const { lower } = declaredBounds(declared.declaration, declared.type, modelScope);
    return lower ? { ...value, at: (at) => g.log(value.at(at)) } : value;
  };
  const logDensity = program.guide
    ? scoreWrittenGuide(program.guide, outline.scopeWith(dataScope, 'phi', 1, variables))
    : outline.automaticGuide(translation).logDensity(latents.map(unconstrained));
  return { noise, logWeight: g.neg(logDensity), checks: translation.checks, outcomes: translation.outcomes, layers };
}
