import type { Density } from '../../engine/density.ts';
import type { ModelSource } from '../../model/model.ts';
import type { Moments, PosteriorShape } from '../cavi/tables.ts';
import { findTruth, gaussianShape } from '../cavi/truth.ts';
import { fitGaussian } from '../fit/automatic.ts';
import { Surveyor } from '../fit/surveyor.ts';
import type { Work } from '../study.ts';
import { unreported } from '../study.ts';

export interface Backdrop {
  /** The best mean-field guide, moved off by one of its sds so that there is a gradient to see. */
  readonly guide: readonly Moments[];
  readonly shapeOf: (pair: readonly number[]) => PosteriorShape;
  readonly doubts: readonly string[];
}

/** Dragging the guide asks for the same posterior many times a second. */
let latest: { readonly key: string; readonly backdrop: Backdrop } | undefined;

function project(shape: PosteriorShape, pair: readonly number[]): PosteriorShape {
  if (shape.kind === 'draws') return { ...shape, draws: shape.draws.map((draw) => pair.map((n) => draw[n])) };
  if (shape.kind !== 'grid' || pair[0] === 0) return shape;
  return {
    ...shape,
    axes: shape.axes.toReversed(),
    density: shape.axes[1].map((_, column) => shape.density.map((row) => row[column])),
  };
}

export async function backdropOf({ source, data }: ModelSource, density: Density, work: Work): Promise<Backdrop> {
  const key = JSON.stringify([source, data, density.model.held, work.backend.adapter]);
  if (latest?.key === key) return latest.backdrop;
  const [meanField, fullRank] = [
    await fitGaussian(density, 'mean-field', 1, work, unreported),
    await fitGaussian(density, 'full-rank', 1, work, unreported),
  ];
  const truth = density.isQuadratic
    ? undefined
    : await Surveyor.use(density, false, work, (surveyor) => findTruth(density, surveyor, fullRank, 1));
  const guide = Array.from(meanField.factor.diagonalEntries(), (sd, n) => ({
    mean: meanField.mean[n] + (n % 2 === 0 ? -sd : sd),
    sd,
  }));
  const { shape, doubts = [] } = truth ?? {};
  latest = {
    key,
    backdrop: { guide, doubts, shapeOf: (pair) => (shape ? project(shape, pair) : gaussianShape(fullRank, pair)) },
  };
  return latest.backdrop;
}
