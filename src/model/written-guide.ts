import { lookUp } from '../errors.ts';
import type { Node } from '../ir/node.ts';
import { translate } from '../lang/expressions.ts';
import { FAMILIES } from '../lang/families/index.ts';
import type { Scope } from '../lang/scope.ts';
import { type BlockRules, distributionOf, translateBlock } from '../lang/statements.ts';
import { type Block, ProgramError, type Tilde } from '../lang/syntax.ts';
import type { Value } from '../lang/value.ts';
import { type Drawer, drawingRules, requireSameSupport, variateOf } from './ancestry.ts';
import type { Drawable } from './drawable.ts';
import type { NoiseSource } from './noise.ts';

/**
 * Runs the guide block with φ, to give every latent its value. Returns the noise behind each `~` that draws a
 * whole one. With `classesGiven`, the uniforms hold the discrete latents' values themselves.
 */
export function drawWrittenGuide(
  block: Block,
  latents: readonly Drawable[],
  scope: Scope,
  noise: NoiseSource,
  classesGiven: boolean,
): Map<Tilde, Value> {
  const noises = new Map<Tilde, Value>();
  const drawer: Drawer = {
    block: 'guide',
    variableOf: ({ variate }) => {
      const latent = latents.find(({ declared }) => declared.declaration.name === variateOf(variate).name);
      if (!latent)
        throw new ProgramError(
          variate.place,
          'the left side of "~" in a guide must be a latent, or an element of one.',
        );
      return latent;
    },
    noiseFor: (statement, type) => noise.take(lookUp(FAMILIES, statement.distribution)?.noise ?? 'normal', type),
    draw: (statement, distribution, draws, inner) => {
      const isDiscrete = Boolean(distribution.support.integer);
      if (!isDiscrete && distribution.family.noise !== 'normal') {
        const usable = Object.keys(FAMILIES).filter(
          (name) => FAMILIES[name].noise === 'normal' && !name.endsWith('_glm'),
        );
        throw new ProgramError(
          statement.place,
          `a guide cannot draw from ${statement.distribution}. Choose from: ${usable.join(', ')}.`,
        );
      }
      const value = distribution.draw(draws);
      requireSameSupport(drawer.variableOf(statement).declared, distribution, statement, inner);
      if (statement.variate.kind === 'name') noises.set(statement, draws);
      return isDiscrete && classesGiven ? draws : value;
    },
  };
  translateBlock(block.body, scope, drawingRules(drawer));
  const missing = latents.find((latent) => !latent.isComplete);
  if (missing) {
    throw new ProgramError(
      block.place,
      `the guide never draws ${missing.variable.value ? 'part of ' : ''}"${missing.declared.declaration.name}".`,
    );
  }
  return noises;
}

/**
 * Runs the guide block with the twin of φ, for log q of latents that have their values. Only φ itself is held apart,
 * so a later layer still passes its path term to an earlier one.
 */
export function scoreWrittenGuide(block: Block, scope: Scope, noises?: ReadonlyMap<Tilde, Value>): Node {
  const rules: BlockRules = {
    name: 'guide',
    tilde: (statement, inner) =>
      distributionOf(statement, inner).logDensity(translate(statement.variate, inner), noises?.get(statement)),
  };
  return translateBlock(block.body, scope, rules);
}
