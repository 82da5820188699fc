// Finds the best Gaussian guide for a program that has no guide of its own and no θ to learn.

import type { Density } from '../../engine/density.ts';
import { InputError } from '../../errors.ts';
import { Triangle } from '../../math/triangle.ts';
import type { GuideFamily } from '../../model/model.ts';
import type { Work } from '../study.ts';
import { ElboClimber, type FittedGaussian, MOST_FREE_LATENTS } from './elbo.ts';
import type { Gaussian } from './gaussian.ts';
import { conditionalSds } from './gaussian.ts';
import { type Mode, ModeFinder } from './mode.ts';
import { Surveyor } from './surveyor.ts';

export interface AutomaticFit extends FittedGaussian {
  /** Whether another mode holds a share of the posterior that the guide leaves out. */
  readonly hasRival: boolean;
  /** Heaviest first. */
  readonly modes: readonly Gaussian[];
}

/** A mode counts if it has at least e⁻³ of the mass of the heaviest. */
const RIVAL_LOG_MASS = 3;
/** Where the ELBO falls this far short of Laplace's estimate, in nats, the mode may be a spike with no mass. */
const LAPLACE_SHORTFALL = 2;

/** On the unconstrained scale. A guide that grows wider than this has met nothing to stop it. */
const WIDEST = 1e15;

/** Without a family, it is full-rank unless there are too many latents for that. */
export function fitGaussian(
  density: Density,
  family: GuideFamily | undefined,
  seed: number,
  work: Work,
  onRound: () => Promise<void>,
): Promise<AutomaticFit> {
  const { size } = density;
  const isMeanField = family === 'mean-field';
  const finder = new ModeFinder(density, seed, work.signal);

  return Surveyor.use(density, true, work, async (surveyor) => {
    const climber = new ElboClimber(surveyor, size, seed, onRound);
    const fromMode = (mode: Mode): Promise<FittedGaussian> =>
      isMeanField
        ? climber.fit({ mean: mode.mean, factor: Triangle.diagonal(conditionalSds(mode)) }, true, mode.factor)
        : climber.fit(mode, false);

    /** The way for a funnel: a Gaussian's own width keeps it out of the neck that a search for the mode falls into. */
    async function fromScratch(mean: Float64Array): Promise<FittedGaussian> {
      const rough = await climber.fit({ mean, factor: Triangle.diagonal(mean.map(() => 0.1)) }, true);
      if (isMeanField || rough.elbo === -Infinity) return rough;
      const curved = await finder.curvatureAt(rough.mean);
      const shaped = curved && (await climber.fit({ mean: rough.mean, factor: curved }, false));
      if (shaped && shaped.elbo > rough.elbo) return shaped;
      return size > MOST_FREE_LATENTS ? rough : climber.fit(rough, false);
    }

    const starts = await finder.starts();
    if (starts.length === 0) {
      const { fault } = await surveyor.survey(new Float64Array(size), new Float64Array(size));
      throw new InputError(`The log density is not finite anywhere that the lab looked. ${fault ?? ''}`.trim());
    }
    const modes = await finder.modes(starts);
    const [mode, rival] = modes;
    let best = mode && (await fromMode(mode));
    // A Gaussian posterior's ELBO is Laplace's estimate less half the number of latents, in these units.
    if (!best?.converged || (!isMeanField && best.elbo < mode.logMass - size / 2 - LAPLACE_SHORTFALL)) {
      const other = await fromScratch(starts[0]);
      if (!best || other.elbo > best.elbo) best = other;
    }
    if (best.elbo === -Infinity)
      throw new InputError(
        'Every Gaussian guide that the lab tried has samples at which the log density is not finite.',
      );
    if (best.factor.diagonalEntries().some((entry) => entry > WIDEST)) {
      throw new InputError(
        'The posterior is improper: in some direction the density never falls. Give every latent a prior.',
      );
    }
    const factor = family === 'full-rank' ? best.factor.map((entry) => entry, false) : best.factor;
    return { ...best, factor, modes, hasRival: rival !== undefined && mode.logMass - rival.logMass < RIVAL_LOG_MASS };
  });
}
