import type { Node } from '../ir/node.ts';
import { translate } from '../lang/expressions.ts';
import { FAMILIES } from '../lang/families.ts';
import type { Scope } from '../lang/scope.ts';
import { distributionOf, translateBlock } from '../lang/statements.ts';
import { type Block, ProgramError, type Tilde } from '../lang/syntax.ts';
import type { Value } from '../lang/value.ts';
import { type Drawable, partOf, requireSameSupport, variateOf } from './ancestry.ts';
import type { NoiseSource } from './noise.ts';

/**
 * Runs the guide block with φ, to give every latent its value. Returns the noise behind each `~` in turn.
 * With `classesGiven`, the uniforms hold the discrete latents' values themselves.
 */
export function drawWrittenGuide(
  block: Block,
  latents: readonly Drawable[],
  scope: Scope,
  noise: NoiseSource,
  classesGiven: boolean,
): Value[] {
  const noises: Value[] = [];
  function draw(statement: Tilde, inner: Scope): Node {
    const latent = latents.find(({ declared }) => declared.declaration.name === variateOf(statement.variate).name);
    if (!latent)
      throw new ProgramError(
        statement.variate.place,
        'the left side of "~" in a guide must be a latent, or an element of one.',
      );
    const distribution = distributionOf(statement, inner);
    const isDiscrete = Boolean(distribution.support.integer);
    const kind = isDiscrete ? 'uniform' : 'normal';
    if (distribution.family.noise !== kind) {
      const usable = Object.keys(FAMILIES).filter((name) => FAMILIES[name].noise === 'normal');
      throw new ProgramError(
        statement.place,
        `a guide cannot draw from ${statement.distribution}. Choose from: ${usable.join(', ')}.`,
      );
    }
    const { leading, type } = partOf(latent.declared, statement, inner);
    const draws = noise.take(kind, type);
    const value = distribution.draw(draws);
    requireSameSupport(latent.declared, distribution, statement, inner);
    latent.set(leading, isDiscrete && classesGiven ? draws : value, statement.place);
    noises.push(draws);
    return scope.g.real(0);
  }

  translateBlock(block.body, scope, { name: 'guide', tilde: draw, unrolls: true });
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
export function scoreWrittenGuide(block: Block, scope: Scope, noises: readonly Value[] = []): Node {
  let next = 0;
  const tilde = (statement: Tilde, inner: Scope): Node =>
    distributionOf(statement, inner).logDensity(translate(statement.variate, inner), noises[next++]);
  return translateBlock(block.body, scope, { name: 'guide', tilde, unrolls: true });
}
