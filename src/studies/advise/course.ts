// The path of training along which estimators are compared.
import { range } from '../../math/arrays.ts';
import { Random, Stream } from '../../math/random.ts';
import type { Values } from '../../model/coordinates.ts';
import type { ModelSource, Variables } from '../../model/model.ts';
import type { Fitted } from '../fit/fitted.ts';
import { conditionalSds, guideValues } from '../fit/gaussian.ts';
import type { Work } from '../study.ts';
import { type TrainSettings, TrainStudy } from '../train/study.ts';
import type { Stage } from './tables.ts';

export interface Course {
  readonly start: ModelSource;
  readonly stepScales?: Variables;
}

/** How far from a fitted Gaussian training starts: in standard deviations, and as a multiple of its width. */
const [DISPLACEMENT, WIDENING] = [3, 1.5];

/** An automatic guide starts a few of its own widths from the fit, and steps in those units, whatever the data's are. */
export function courseFor(source: ModelSource, { direct, values }: Fitted, seed: number): Course {
  if (!direct) return { start: source };
  const { mean, factor } = direct.gaussian;
  const sds = conditionalSds(direct.gaussian);
  const direction = new Random(seed, Stream.direction).seek(0).fillNormal(new Float64Array(mean.length));
  const displaced = guideValues({
    mean: mean.map((value, n) => value + DISPLACEMENT * sds[n] * direction[n]),
    factor: factor.map((entry) => WIDENING * entry),
  });
  const lower = factor.isDiagonal
    ? {}
    : { lower: [...sds].flatMap((sd, row) => range(row).map(() => sd / Math.sqrt(row))) };
  return { start: { ...source, values: { ...values, ...displaced } }, stepScales: { mean: [...sds], ...lower } };
}

/** The first checkpoint of a pilot run, the one nearest half way up its climb, and the fit. */
export async function stagesAlong(
  { start }: Course,
  fitted: Fitted,
  pilot: TrainSettings,
  work: Work,
): Promise<Record<Stage, Values>> {
  const { checkpoints, curves } = await new TrainStudy(start, { ...pilot, seeds: 1, checkpoints: 16 }).run(work);
  const climbed = curves.map(({ elbo }) => elbo ?? -Infinity);
  const top = Math.max(...climbed);
  // The gap closes by a steady factor, so half way is the middle on a log scale.
  const middle = top - Math.sqrt(top - climbed[0]) * Math.min(1, Math.sqrt(top - climbed[0]) / 4);
  const midway = Math.max(
    1,
    climbed.findIndex((elbo) => elbo >= middle),
  );
  const early = checkpoints[0]?.values ?? (start.values as Values);
  return { early, midway: checkpoints[midway]?.values ?? early, late: fitted.values };
}
