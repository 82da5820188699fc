import type { ModelSource } from '../../model/model.ts';
import { fitValues, roundReporter, warningsAbout } from '../fit/fitted.ts';
import type { Report, Work } from '../study.ts';
import { withoutEvidence } from './axis.ts';
import { type SnrSettings, SnrStudy } from './study.ts';
import type { SnrTables } from './tables.ts';

const FIT_SHARE = 0.3;

const NOT_YET: SnrTables = {
  replicates: 0,
  parameters: [],
  gradients: [],
  slopes: [],
  bounds: [],
  ess: [],
  weights: [],
  filterEvidence: [],
  genealogies: [],
  logWeightHistograms: [],
  gradientHistograms: [],
  unavailable: [],
  warnings: [],
};

/** Fits θ and φ, and measures the estimators there. */
export async function runAtFitted(
  source: ModelSource,
  settings: SnrSettings,
  work: Work,
  report: Report<SnrTables>,
): Promise<SnrTables> {
  // One fit serves every seed, so that a seed changes the noise and not the problem.
  const fitted = await fitValues(source, { seed: 1 }, work, roundReporter(report, NOT_YET, FIT_SHARE));
  const { values, movesTheta } = fitted;
  const notes = warningsAbout(fitted);
  const withFit = (tables: SnrTables): SnrTables => ({ ...tables, values, warnings: [...notes, ...tables.warnings] });
  const study = new SnrStudy({ ...source, values, frozen: undefined }, withoutEvidence(settings, movesTheta));
  return withFit(
    await study.run(work, (progress, tables) =>
      report(FIT_SHARE + (1 - FIT_SHARE) * progress, async () => withFit(await tables())),
    ),
  );
}
