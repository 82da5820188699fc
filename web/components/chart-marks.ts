// What uPlot does not draw itself: bands, upper bounds and labels at the ends of lines.

import type uPlot from 'uplot';
import type { Curve, Point } from './chart-spec.ts';

export const LABEL_FONT_SIZE = 12;

export type Palette = (variable: string) => string;

function place(plot: uPlot, x: number, y: number): [number, number] {
  // A log axis has no zero, so such a band runs to the bottom.
  const visible = plot.scales.y.distr === 3 ? Math.max(y, plot.scales.y.min ?? 0) : y;
  return [plot.valToPos(x, 'x', true), plot.valToPos(visible, 'y', true)];
}

/** Runs of neighbouring points that have both a value and an interval. */
function bandedRuns(points: readonly Point[]): Point[][] {
  const runs: Point[][] = [[]];
  for (const point of points) {
    if (point.y !== null && point.interval) runs[runs.length - 1].push(point);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

export function drawBands(plot: uPlot, curves: readonly Curve[], palette: Palette): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.globalAlpha = 0.18;
  ctx.lineWidth = 6 * devicePixelRatio;
  for (const { pen, points } of curves) {
    ctx.fillStyle = ctx.strokeStyle = palette(pen.colour);
    for (const run of bandedRuns(points)) {
      const edge = (end: number): [number, number][] =>
        run.map(({ x, interval }) => place(plot, x, interval?.[end] ?? 0));
      ctx.beginPath();
      for (const [x, y] of [...edge(0), ...edge(1).reverse()]) ctx.lineTo(x, y);
      if (run.length > 1) ctx.fill();
      else ctx.stroke();
    }
  }
  ctx.restore();
}

/** A hollow triangle that points down from each upper bound. */
export function drawUpperBounds(plot: uPlot, curves: readonly Curve[], palette: Palette): void {
  const { ctx } = plot;
  const size = 4.5 * devicePixelRatio;
  ctx.save();
  ctx.setLineDash([]);
  ctx.lineWidth = 1.5 * devicePixelRatio;
  for (const { pen, points } of curves) {
    ctx.strokeStyle = palette(pen.colour);
    for (const { x, y, interval } of points) {
      if (y !== null || !interval) continue;
      const [left, top] = place(plot, x, interval[1]);
      ctx.beginPath();
      ctx.moveTo(left - size, top);
      ctx.lineTo(left + size, top);
      ctx.lineTo(left, top + 1.7 * size);
      ctx.closePath();
      ctx.stroke();
    }
  }
  ctx.restore();
}

export function drawLabels(plot: uPlot, curves: readonly Curve[], palette: Palette, font: string): void {
  const { ctx, bbox } = plot;
  const gap = 1.2 * LABEL_FONT_SIZE * devicePixelRatio;
  const labels = curves
    .flatMap((curve) => {
      const last = curve.points.findLast(({ y, interval }) => y !== null || interval);
      return last ? [{ curve, top: place(plot, last.x, last.y ?? last.interval?.[1] ?? 0)[1] }] : [];
    })
    .sort((a, b) => a.top - b.top);
  // Pushed apart downward, then back up from the bottom edge.
  for (let n = 1; n < labels.length; n++) labels[n].top = Math.max(labels[n].top, labels[n - 1].top + gap);
  for (let n = labels.length - 1; n >= 0; n--)
    labels[n].top = Math.min(labels[n].top, (labels[n + 1]?.top ?? bbox.top + bbox.height + gap) - gap);
  ctx.save();
  ctx.font = `600 ${LABEL_FONT_SIZE * devicePixelRatio}px ${font}`;
  ctx.textAlign = 'left';
  ctx.textBaseline = 'middle';
  const left = bbox.left + bbox.width + 6 * devicePixelRatio;
  for (const { curve, top } of labels) {
    ctx.fillStyle = palette(curve.pen.colour);
    ctx.fillText(curve.label, left, top, ctx.canvas.width - left);
  }
  ctx.restore();
}
