import { Density } from '../../engine/density.ts';
import { GUIDE_VECTORS } from '../../model/automatic-guides.ts';
import { compileModel } from '../../model/compile.ts';
import type { Values } from '../../model/coordinates.ts';
import type { GuideFamily, Model, ModelSource } from '../../model/model.ts';
import type { Report, Work } from '../study.ts';
import { fitGaussian } from './automatic.ts';
import { familyOf, type Gaussian, guideValues } from './gaussian.ts';
import { settle } from './settle.ts';

export interface Fitted {
  readonly guide: GuideFamily | 'written';
  readonly values: Values;
  /** Reasons to distrust them. */
  readonly doubts: readonly string[];
  /** Whether any of θ was fitted, which changes the evidence. */
  readonly movesTheta?: boolean;
  /** Set where the guide was fitted to the density directly, and not by training. */
  readonly direct?: { readonly gaussian: Gaussian; readonly density: Density };
}

/** Whether the whole of an automatic guide is all that there is to learn, for one data set. */
function isOrdinary({ hasWrittenGuide, parameters }: Model, { frozen = [], examples }: ModelSource): boolean {
  const freezesGuide = frozen.some((name) => GUIDE_VECTORS.includes(name));
  return !hasWrittenGuide && !examples && !freezesGuide && parameters.every(({ side }) => side === 'phi');
}

const UNFINISHED = 'It was still improving when it stopped.';

/** Fits θ and φ, whichever way suits the program. Where the source names no family, the lab picks one. */
export async function fitValues(
  given: ModelSource,
  settings: { readonly seed: number; readonly batchSize?: number },
  work: Work,
  onRound: () => Promise<void>,
): Promise<Fitted> {
  const source = { ...given, parameters: undefined };
  const family = source.guide as GuideFamily | undefined;
  const model = compileModel(source);
  if (!isOrdinary(model, source)) {
    const { values, converged } =
      model.parameters.length > 0
        ? await settle(source, model, settings, work, onRound)
        : { values: model.held, converged: true };
    return {
      guide: model.hasWrittenGuide ? 'written' : (family ?? 'mean-field'),
      values,
      doubts: converged ? [] : [UNFINISHED],
      movesTheta: model.parameters.some(({ side }) => side === 'theta'),
    };
  }
  const density = new Density({ ...source, values: model.held });
  const gaussian = await fitGaussian(density, family, settings.seed, work, onRound);
  const doubts = [
    ...(gaussian.converged ? [] : [UNFINISHED]),
    ...(gaussian.hasRival ? ['The posterior has more than one mode, and the guide covers only one.'] : []),
  ];
  return {
    guide: familyOf(gaussian),
    values: { ...model.held, ...guideValues(gaussian) },
    doubts,
    direct: { gaussian, density },
  };
}

/** Reports the rounds of a fit, whose number is not known in advance, as ever smaller steps toward `share`. */
export function roundReporter<Tables>(report: Report<Tables>, tables: Tables, share: number): () => Promise<void> {
  let rounds = 0;
  return () => report((share * ++rounds) / (rounds + 3), () => tables);
}

/** For a study that builds on a fit. */
export function warningsAbout({ doubts }: Fitted): string[] {
  return doubts.map((doubt) => `The fit may be poor. ${doubt}`);
}
