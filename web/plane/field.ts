// Densities over two latents, as functions that a plane can draw.

import { sum } from '../../src/math/arrays.ts';
import type { Moments, PosteriorShape, StepRow } from '../../src/studies/cavi/tables.ts';

export type Field = (x: number, y: number) => number;
export type Span = readonly [low: number, high: number];

export interface Surface {
  readonly field: Field;
  readonly spans: readonly [Span, Span];
  /** How many places along each axis to sample it at. */
  readonly cells: number;
}

const SDS_SHOWN = 3.6;
/** A kernel estimate is slow to evaluate, and a guide is drawn again at each move. */
const CELLS = { posterior: 80, smoothed: 36, guide: 64 };

function binormal([meanX, meanY]: readonly number[], [[xx, xy], [, yy]]: readonly (readonly number[])[]): Field {
  const determinant = xx * yy - xy * xy;
  const peak = 1 / (2 * Math.PI * Math.sqrt(determinant));
  return (x, y) =>
    peak *
    Math.exp((2 * xy * (x - meanX) * (y - meanY) - yy * (x - meanX) ** 2 - xx * (y - meanY) ** 2) / (2 * determinant));
}

/** The node before a place on an ascending axis, and how far it is to the next. Nothing outside the axis. */
function locate(axis: readonly number[], at: number): [node: number, share: number] | undefined {
  const node = axis.findIndex((own) => own > at) - 1;
  return node < 0 ? undefined : [node, (at - axis[node]) / (axis[node + 1] - axis[node])];
}

/** In logs, where a density is much nearer a straight line. */
function between(a: number, b: number, share: number): number {
  return a ** (1 - share) * b ** share;
}

function densityOf({ mean, sd, shape }: Omit<StepRow, 'latent'>): (at: number) => number {
  if (!shape) return (at) => Math.exp(-0.5 * ((at - mean) / sd) ** 2) / (sd * Math.sqrt(2 * Math.PI));
  return (at) => {
    const found = locate(shape.at, at);
    return found ? between(shape.density[found[0]], shape.density[found[0] + 1], found[1]) : 0;
  };
}

function gaussianSurface(mean: readonly number[], covariance: readonly (readonly number[])[]): Surface {
  const spanOf = (n: number): Span => [
    mean[n] - SDS_SHOWN * Math.sqrt(covariance[n][n]),
    mean[n] + SDS_SHOWN * Math.sqrt(covariance[n][n]),
  ];
  return { field: binormal(mean, covariance), spans: [spanOf(0), spanOf(1)], cells: CELLS.posterior };
}

/** A kernel estimate. The draws are first pulled toward their mean, so that smoothing adds no variance. */
function smoothed(points: readonly (readonly number[])[]): Surface {
  const mean = [0, 1].map((n) => sum(points.map((point) => point[n])) / points.length);
  const covariance = [0, 1].map((a) =>
    [0, 1].map((b) => sum(points.map((point) => (point[a] - mean[a]) * (point[b] - mean[b]))) / points.length),
  );
  const share = 1.5 * points.length ** (-1 / 3);
  const kernel = binormal(
    [0, 0],
    covariance.map((row) => row.map((entry) => share * entry)),
  );
  const [xs, ys] = [0, 1].map((n) =>
    Float64Array.from(points, (point) => mean[n] + Math.sqrt(1 - share) * (point[n] - mean[n])),
  );
  const field: Field = (x, y) => {
    let total = 0;
    for (let n = 0; n < xs.length; n++) total += kernel(x - xs[n], y - ys[n]);
    return total / xs.length;
  };
  return { ...gaussianSurface(mean, covariance), field, cells: CELLS.smoothed };
}

export function surfaceOf(shape: PosteriorShape, pair: readonly number[]): Surface {
  if (shape.kind === 'gaussian')
    return gaussianSurface(
      pair.map((n) => shape.mean[n]),
      pair.map((a) => pair.map((b) => shape.covariance[a][b])),
    );
  if (shape.kind === 'draws') return smoothed(shape.draws.map((draw) => pair.map((n) => draw[n])));
  const { axes, density } = shape;
  const field: Field = (...point) => {
    const [row, column] = axes.map((axis, n) => locate(axis, point[pair.indexOf(n)]));
    if (!row || !column) return 0;
    const [a, b] = [row[0], row[0] + 1].map((i) =>
      between(density[i][column[0]], density[i][column[0] + 1], column[1]),
    );
    return between(a, b, row[1]);
  };
  const spanOf = (n: number): Span => [axes[n][0], axes[n][axes[n].length - 1]];
  return { field, spans: [spanOf(pair[0]), spanOf(pair[1])], cells: CELLS.posterior };
}

export function productOf([a, b]: readonly Omit<StepRow, 'latent'>[], sds = 5): Surface {
  const [alongX, alongY] = [densityOf(a), densityOf(b)];
  const spanOf = ({ mean, sd }: Moments): Span => [mean - sds * sd, mean + sds * sd];
  return { field: (x, y) => alongX(x) * alongY(y), spans: [spanOf(a), spanOf(b)], cells: CELLS.guide };
}
