// The posterior itself, to hold the approximations against.

import type { Density } from '../../engine/density.ts';
import { dot, largest, logSumOfExps, range, sum } from '../../math/arrays.ts';
import type { AutomaticFit } from '../fit/automatic.ts';
import type { Gaussian } from '../fit/gaussian.ts';
import { resample, weightProblems } from '../fit/posterior.ts';
import { drawWeighted } from '../fit/proposal.ts';
import type { Surveyor } from '../fit/surveyor.ts';
import { logMeanWeight, smoothedWeights } from '../pareto.ts';
import type { Cloud } from './comparison.ts';
import { Grid } from './factor.ts';
import type { PosteriorShape } from './tables.ts';

export interface Truth {
  readonly logEvidence: number;
  readonly error: number;
  readonly shape: PosteriorShape;
  readonly cloud: Cloud;
  readonly doubts: readonly string[];
}

const NODES = 192;
/** The grid reaches this many times as far as the mass that is known of. */
const REACH = 6;
const MODE_SDS = 4;
const GRID_TOLERANCE = 1e-3;
const KEPT_DRAWS = 1_024;

/** Of these latents alone. */
export function gaussianShape({ mean, factor }: Gaussian, latents: readonly number[]): PosteriorShape {
  const rows = latents.map((row) => mean.map((_, column) => factor.at(row, column)));
  return {
    kind: 'gaussian',
    mean: latents.map((n) => mean[n]),
    covariance: rows.map((a) => rows.map((b) => dot(a, b))),
  };
}

/** For two latents, where a grid finds what a single guide would miss. `landmarks` are points that it has to cover. */
async function onGrid(surveyor: Surveyor, landmarks: readonly Float64Array[]): Promise<Truth> {
  const halves: number[] = [];
  const [a, b] = [0, 1].map((latent) => {
    const [low, high] = [-1, 1].map((sign) => sign * largest(landmarks.map((point) => sign * point[latent])));
    halves.push((high - low) / 2);
    return new Grid((low + high) / 2, halves[latent], -REACH * halves[latent], REACH * halves[latent], NODES);
  });
  const cells = range(NODES).flatMap((i) => range(NODES).map((j) => [i, j]));
  const { logDensities } = await surveyor.survey(
    Float64Array.of(a.centre, b.centre),
    Float64Array.from(cells.flatMap(([i, j]) => [a.offsets[i], b.offsets[j]])),
    GRID_TOLERANCE,
  );
  const logWeights = logDensities.map((value, n) => value + Math.log(a.widths[cells[n][0]] * b.widths[cells[n][1]]));
  const logEvidence = logSumOfExps(logWeights);
  const weights = logWeights.map((value) => Math.exp(value - logEvidence));
  const massWhere = (holds: (node: number) => boolean, axis: number): number =>
    sum(weights.filter((_, n) => holds(cells[n][axis])));
  const error = sum(
    [0, 1].map(
      (axis) =>
        Math.abs(2 * massWhere((node) => node % 2 === 0, axis) - 1) +
        massWhere((node) => node < 8 || node >= NODES - 8, axis),
    ),
  );
  const [rows, columns] = [a, b].map(({ offsets }, latent) =>
    range(NODES).filter((node) => Math.abs(offsets[node]) < 1.2 * halves[latent]),
  );
  return {
    logEvidence,
    error,
    doubts: [],
    cloud: {
      points: cells.map(([i, j]) => Float64Array.of(a.centre + a.offsets[i], b.centre + b.offsets[j])),
      weights,
    },
    shape: {
      kind: 'grid',
      axes: [rows.map((i) => a.centre + a.offsets[i]), columns.map((j) => b.centre + b.offsets[j])],
      density: rows.map((i) =>
        columns.map((j) => Number(Math.exp(logDensities[i * NODES + j] - logEvidence).toPrecision(4))),
      ),
    },
  };
}

export async function findTruth(
  density: Density,
  surveyor: Surveyor,
  guide: AutomaticFit,
  seed: number,
): Promise<Truth> {
  const { size } = density;
  const { proposal, deviations, logWeights } = await drawWeighted(guide, surveyor, seed, size);
  const weights = smoothedWeights(logWeights);
  const points = range(weights.length).map((n) => proposal.mean.map((value, at) => value + deviations[n * size + at]));
  const draws = resample(weights, KEPT_DRAWS).map((n) => points[n]);
  if (size === 2) {
    const corners = guide.modes.flatMap(({ mean, factor }) =>
      [-MODE_SDS, MODE_SDS].map((sds) =>
        mean.map((value, n) => value + sds * Math.hypot(factor.at(n, 0), factor.at(n, 1))),
      ),
    );
    const truth = await onGrid(surveyor, [...draws, ...corners]);
    if (truth.error < GRID_TOLERANCE) return truth;
  }
  const { value, error } = logMeanWeight(logWeights);
  const isDoubtful = guide.hasRival || weightProblems(logWeights.filter(Number.isFinite), weights).length > 0;
  return {
    logEvidence: value,
    error,
    cloud: { points, weights },
    shape: { kind: 'draws', draws: draws.map((point) => [...point]) },
    doubts: isDoubtful
      ? ['Importance sampling misses part of this posterior, so its contours and log evidence are unreliable.']
      : [],
  };
}
