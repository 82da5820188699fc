import { within } from '../../ir/integers.ts';
import type { Write } from '../../ir/node.ts';
import { ProgramError } from '../../lang/syntax.ts';
import type { Check } from '../../lang/translation.ts';
import type { Value } from '../../lang/value.ts';
import { markStored } from '../../lang/value.ts';
import type { NoiseSource } from '../noise.ts';
import type { Outline } from '../outline.ts';
import { proposeStep, stateSizeOf, stepCount } from './blocks.ts';
import { stateIn, writesOf } from './window.ts';

/** Shorter sequences are written out. */
const FEWEST_STEPS = 17;

/**
 * Draws all steps in one loop, where the guide reads only the step before. Its code then does not grow with the steps.
 * Gives nothing for any other guide.
 */
export function drawSequence(outline: Outline, noise: NoiseSource): Value[] | undefined {
  const { latents, program, dataScope } = outline;
  const { g, translation } = dataScope;
  const loops = program.guide?.body.filter(({ kind }) => kind === 'for') ?? [];
  // With a loop for each latent, the noise would come in another order.
  if (!(latents[0].type.shape[0] >= FEWEST_STEPS) || (latents.length > 1 && loops.length > 1)) return undefined;
  const checks = translation.checks.length;
  let coverage: readonly Check[] = [];
  try {
    const [steps, size] = [stepCount(outline), stateSizeOf(outline)];
    const {
      loops: [step],
      body,
    } = g.nest([steps], ([now]) => {
      const previous = stateIn(g, latents, g.earlier(now), g.mul(within(g, g.sub(now, 1), steps), size));
      const proposal = proposeStep(outline, dataScope, now, previous, noise.inputs.normal, g.mul(now, size));
      return {
        proposal,
        writes: writesOf(g, proposal.state).map(
          ({ loops: inner, at, value }): Write => ({ loops: [now, ...inner], at: g.add(g.mul(now, size), at), value }),
        ),
      };
    });
    if (!body.proposal.readsPrevious) return undefined;
    const table = g.table(steps * size, body.writes, false, step);
    coverage = body.proposal.coverage;
    noise.take('normal', { element: 'real', shape: [steps * size] });
    return latents.map(({ type }, n) =>
      markStored({ ...type, at: ([row, ...rest]) => stateIn(g, latents, table, g.mul(row, size))[n].at(rest) }),
    );
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    return undefined;
  } finally {
    // Working out log q makes the other checks again, on the finished states.
    translation.checks.splice(checks, Infinity, ...coverage);
  }
}
