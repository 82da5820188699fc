import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import uPlot from 'uplot';
import { formatCount } from '../../src/limits.ts';
import 'uplot/dist/uPlot.min.css';
import { formatTick, logTicks, paddedRange, thinned, valuesOf } from './chart-axes.ts';
import { drawBands, drawLabels, drawUpperBounds, LABEL_FONT_SIZE, type Palette } from './chart-marks.ts';
import type { ChartSpec } from './chart-spec.ts';
import { LightElement } from './light-element.ts';
import { swatch } from './pens.ts';

const LOGARITHMIC = 3;
const LINEAR = 1;
const darkTheme = matchMedia('(prefers-color-scheme: dark)');

/** The one place that knows uPlot. */
class LabChart extends LightElement {
  static override properties = { spec: { attribute: false }, hovered: { state: true } };
  declare spec: ChartSpec;
  declare hovered?: number;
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
    return html`<div class="canvas" role="img" aria-label=${description}></div>${message}${this.readout()}`;
  }

  protected override updated(changed: PropertyValues<this>): void {
    if (!changed.has('spec')) return;
    const { xs, curves, logX, logY, xLabel } = this.spec;
    const columns = curves.map(({ points }) => xs.map((x) => points.find((point) => point.x === x)?.y ?? null));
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

  private readout(): TemplateResult | typeof nothing {
    const { xs, xLabel, curves } = this.spec;
    const x = xs[this.hovered ?? -1];
    if (x === undefined || curves.length === 0) return nothing;
    const rows = curves.map(
      ({ label, pen, points }) =>
        html`<tr><td>${swatch(pen)} ${label}</td><td>${points.find((point) => point.x === x)?.text}</td></tr>`,
    );
    return html`<table class="readout">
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
    const labelRoom = 14 + 7 * Math.min(16, Math.max(4, ...curves.map(({ label }) => label.length)));
    return {
      ...this.size(),
      padding: [10, labelRoom, 0, 0],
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
            spanGaps: isContinuous,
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
