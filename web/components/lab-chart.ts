import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import uPlot from 'uplot';
import { labelRoom } from '../../src/figures/axes.ts';
import { formatCount } from '../../src/limits.ts';
import { clamp } from '../../src/math/arrays.ts';
import { swatch } from './swatch.ts';
import { table } from './table.ts';
import 'uplot/dist/uPlot.min.css';
import { formatTick, logTicks, paddedRange, thinned, valuesOf } from '../../src/figures/axes.ts';
import type { ChartSpec } from '../../src/figures/chart.ts';
import { drawBands, drawLabels, drawUpperBounds, LABEL_FONT_SIZE, type Palette } from './chart-marks.ts';
import { LightElement } from './light-element.ts';

const LOGARITHMIC = 3;
const LINEAR = 1;
const MOST_ROWS = 400;
const darkTheme = matchMedia('(prefers-color-scheme: dark)');

/** The one place that knows uPlot. */
class LabChart extends LightElement {
  static override properties = { spec: { attribute: false }, hovered: { state: true }, isTable: { state: true } };
  declare spec: ChartSpec;
  declare hovered?: number;
  declare isTable?: boolean;
  private plot?: uPlot;
  /** What the plot was built for. Anything else can change without building it again. */
  private structure = '';
  private readonly resizer = new ResizeObserver(() => this.plot?.setSize(this.size()));
  private readonly repaint = (): void => this.plot?.redraw();

  override connectedCallback(): void {
    super.connectedCallback();
    this.resizer.observe(this);
    darkTheme.addEventListener('change', this.repaint);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.resizer.disconnect();
    darkTheme.removeEventListener('change', this.repaint);
    this.plot?.destroy();
    this.structure = '';
  }

  protected override render(): TemplateResult {
    const { description, whenEmpty } = this.spec;
    const message = whenEmpty && valuesOf(this.spec).length === 0 ? html`<p class="empty">${whenEmpty}</p>` : nothing;
    const flip = (): void => {
      this.isTable = !this.isTable;
    };
    return html`<div class="canvas" role="img" tabindex=${this.isTable ? -1 : 0} aria-label="${description} The arrow keys read its values." @keydown=${this.move} @blur=${() => this.plot?.setCursor({ left: -10, top: -10 })}></div>
      ${message}${this.isTable ? this.table() : this.readout()}
      <button class="flip" aria-pressed=${Boolean(this.isTable)} @click=${flip}>Table</button>`;
  }

  protected override updated(changed: PropertyValues<this>): void {
    if (!changed.has('spec')) return;
    const { xs, curves, logX, logY, xLabel } = this.spec;
    const columns = curves
      .map(({ points }) => new Map(points.map(({ x, y }) => [x, y])))
      .map((ys) => xs.map((x) => ys.get(x) ?? null));
    const data: uPlot.AlignedData = [[...xs], ...columns.map((ys) => ys.map((y) => (logY && y === 0 ? null : y)))];
    const structure = JSON.stringify([xLabel, logX, logY, curves.map(({ label, pen }) => [label, pen])]);
    if (structure === this.structure) {
      this.plot?.setData(data);
      return;
    }
    this.plot?.destroy();
    this.plot = new uPlot(this.options(), data, this.querySelector('.canvas') as HTMLElement);
    this.structure = structure;
  }

  private table(): TemplateResult {
    const { xs, xLabel, curves } = this.spec;
    const rows = thinned(xs, MOST_ROWS).map((x) => [
      x,
      ...curves.map(({ points }) => points.find((point) => point.x === x)?.text ?? ''),
    ]);
    return table('values', [xLabel, ...curves.map(({ label }) => label)], rows);
  }

  private move(event: KeyboardEvent): void {
    const { xs } = this.spec;
    const step = ['ArrowLeft', '', 'ArrowRight'].indexOf(event.key) - 1;
    if (Math.abs(step) !== 1 || !this.plot) return;
    event.preventDefault();
    this.plot.setCursor({
      left: this.plot.valToPos(xs[clamp((this.hovered ?? -1) + step, 0, xs.length - 1)], 'x'),
      top: 1,
    });
  }

  private readout(): TemplateResult | typeof nothing {
    const { xs, xLabel, curves } = this.spec;
    const x = xs[this.hovered ?? -1];
    if (x === undefined || curves.length === 0) return nothing;
    const rows = curves.map(
      ({ label, pen, points }) =>
        html`<tr><td>${swatch(pen)} ${label}</td><td>${points.find((point) => point.x === x)?.text}</td></tr>`,
    );
    return html`<table class="readout" aria-live="polite">
      <caption>${xLabel} = ${x}</caption><tbody>${rows}</tbody>
    </table>`;
  }

  private size(): { width: number; height: number } {
    return { width: this.clientWidth, height: this.clientHeight };
  }

  private ownTicks(): uPlot.Axis {
    const splits = (plot: uPlot): number[] => {
      const { xs } = this.spec;
      return thinned(xs, plot.bbox.width / devicePixelRatio / (12 + 7 * Math.max(...xs.map((x) => String(x).length))));
    };
    return { splits, values: (_, ticks) => ticks.map(String) };
  }

  private roundTicks(): uPlot.Axis {
    if (!this.spec.logX) return { space: 60, values: (_, ticks) => ticks.map(formatCount) };
    return {
      splits: (plot, _, low, high) => logTicks(low, high, plot.bbox.width / devicePixelRatio / 60),
      values: (_, ticks) => ticks.map(formatTick),
    };
  }

  private options(): uPlot.Options {
    const { curves, logX, logY, xLabel, isContinuous } = this.spec;
    const style = getComputedStyle(this);
    const palette: Palette = (variable) => style.getPropertyValue(variable);
    const font = `${LABEL_FONT_SIZE}px ${style.fontFamily}`;
    const axis: uPlot.Axis = {
      font,
      labelFont: font,
      stroke: () => palette('--muted'),
      grid: { stroke: () => palette('--grid'), width: 1 },
      ticks: { show: false },
      filter: (_, splits) => splits,
    };

    return {
      ...this.size(),
      padding: [10, Math.min(labelRoom(curves), this.clientWidth / 3), 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, points: { size: 7 } },
      scales: {
        x: { time: false, distr: logX ? LOGARITHMIC : LINEAR, range: () => paddedRange(this.spec.xs, logX, 0.02) },
        y: { distr: logY ? LOGARITHMIC : LINEAR, range: () => paddedRange(valuesOf(this.spec), logY, 0.05) },
      },
      axes: [
        {
          ...axis,
          label: xLabel,
          size: 26,
          labelSize: 18,
          ...(isContinuous ? this.roundTicks() : this.ownTicks()),
        },
        {
          ...axis,
          size: 58,
          ...(logY && {
            splits: (plot, _, low, high) => logTicks(low, high, plot.bbox.height / devicePixelRatio / 30),
          }),
          values: (_, splits) => splits.map((tick) => (logY ? formatTick(tick) : `${Number(tick.toPrecision(8))}`)),
        },
      ],
      series: [
        {},
        ...curves.map(({ label, pen }): uPlot.Series => {
          const stroke = (): string => palette(pen.colour);
          return {
            label,
            stroke,
            width: 2,
            alpha: pen.isFaint ? 0.4 : 1,
            spanGaps: isContinuous || curves.some((curve) => curve.pen.isFaint),
            dash: pen.dash.map((length) => length * devicePixelRatio),
            points: { show: !isContinuous, size: 4, fill: stroke },
          };
        }),
      ],
      hooks: {
        drawAxes: [(plot) => drawBands(plot, this.spec.curves, palette)],
        draw: [
          (plot) => drawUpperBounds(plot, this.spec.curves, palette),
          (plot) => drawLabels(plot, this.spec.curves, palette, style.fontFamily),
        ],
        setCursor: [
          (plot) => {
            this.hovered = plot.cursor.idx ?? undefined;
          },
        ],
      },
    };
  }
}

customElements.define('lab-chart', LabChart);
