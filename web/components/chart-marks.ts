// What uPlot does not draw itself: bands, upper bounds and labels at the ends of lines.

import type uPlot from 'uplot';
import { bandedRuns, placeLabels } from '../../src/figures/axes.ts';
import type { Curve } from '../../src/figures/chart.ts';

export const LABEL_FONT_SIZE = 12;

export type Palette = (variable: string) => string;

function place(plot: uPlot, x: number, y: number): [number, number] {
  // A log axis has no zero, so such a band runs to the bottom.
  const visible = plot.scales.y.distr === 3 ? Math.max(y, plot.scales.y.min ?? 0) : y;
  return [plot.valToPos(x, 'x', true), plot.valToPos(visible, 'y', true)];
}

export function drawBands(plot: uPlot, curves: readonly Curve[], palette: Palette): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.globalAlpha = 0.18;
  ctx.lineWidth = 6 * devicePixelRatio;
  for (const { pen, points } of curves.filter((curve) => !curve.pen.isFaint)) {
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
  const labels = placeLabels(curves, (y) => place(plot, 1, y)[1], gap, bbox.top + bbox.height);

  ctx.save();
  ctx.font = `600 ${LABEL_FONT_SIZE * devicePixelRatio}px ${font}`;
  ctx.textAlign = 'left';
  ctx.textBaseline = 'middle';
  const left = bbox.left + bbox.width + 6 * devicePixelRatio;
  for (const { curve, top } of labels) {
    ctx.fillStyle = palette(curve.pen.isFaint ? '--muted' : curve.pen.colour);
    ctx.fillText(curve.label, left, top, ctx.canvas.width - left);
  }
  ctx.restore();
}
