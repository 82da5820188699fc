import { html, nothing, type PropertyValues, svg, type TemplateResult } from 'lit';
import { thinned, valuesOf } from '../../src/figures/axes.ts';
import type { ChartSpec } from '../../src/figures/chart.ts';
import { type Drawing, drawChart, type Mark } from '../../src/figures/marks.ts';
import { clamp } from '../../src/math/arrays.ts';
import { LightElement } from './light-element.ts';
import { swatch } from './swatch.ts';
import { table } from './table.ts';

const MOST_ROWS = 400;
const TOP = 10;

function nodeOf({ tag, attributes, inside }: Mark): Element {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) node.setAttribute(name, `${value}`);
  node.append(...(typeof inside === 'string' ? [inside] : inside.map(nodeOf)));
  return node;
}

/** A chart that fills its box, with values on hover or by keyboard, and its table behind it. */
class LabChart extends LightElement {
  static override properties = {
    spec: { attribute: false },
    size: { state: true },
    hovered: { state: true },
    isTable: { state: true },
  };
  declare spec: ChartSpec;
  declare size?: DOMRectReadOnly;
  declare hovered?: number;
  declare isTable?: boolean;
  private drawing?: Drawing & { readonly nodes: readonly Element[] };
  private readonly resizer = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width > 0) this.size = contentRect;
  });

  override connectedCallback(): void {
    super.connectedCallback();
    this.resizer.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.resizer.disconnect();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!this.size || !(changed.has('spec') || changed.has('size'))) return;
    const drawing = drawChart(this.spec, this.size.width, this.size.height, TOP);
    this.drawing = { ...drawing, nodes: drawing.marks.map(nodeOf) };
  }

  protected override render(): TemplateResult {
    const { description, whenEmpty, xs } = this.spec;
    const { drawing } = this;
    const isEmpty = whenEmpty && valuesOf(this.spec).length === 0;
    const x = xs[this.hovered ?? -1];
    const flip = (): void => {
      this.isTable = !this.isTable;
    };
    const leave = (): void => {
      this.hovered = undefined;
    };
    return html`<svg class="canvas" role="img" tabindex=${this.isTable ? -1 : 0} aria-label="${description} The arrow keys read its values." @keydown=${this.move} @pointermove=${this.point} @pointerleave=${leave} @blur=${leave}>
        ${isEmpty ? nothing : drawing?.nodes}
        ${drawing && x !== undefined && !isEmpty ? svg`<path class="cursor" d="M${drawing.placeOf(x)} ${TOP}V${drawing.bottom}" />` : nothing}
      </svg>
      ${isEmpty ? html`<p class="empty">${whenEmpty}</p>` : nothing}${this.isTable ? this.table() : this.readout()}
      <button class="flip" aria-pressed=${Boolean(this.isTable)} @click=${flip}>Table</button>`;
  }

  private table(): TemplateResult {
    const { xs, xLabel, curves } = this.spec;
    const rows = thinned(xs, MOST_ROWS).map((x) => [
      x,
      ...curves.map(({ points }) => points.find((point) => point.x === x)?.text ?? ''),
    ]);
    return table('values', [xLabel, ...curves.map(({ label }) => label)], rows);
  }

  private point({ clientX }: PointerEvent): void {
    const { xs } = this.spec;
    const place = clientX - this.getBoundingClientRect().left;
    const distance = (n: number): number => Math.abs((this.drawing?.placeOf(xs[n]) ?? 0) - place);
    this.hovered = xs.reduce((best, _, n) => (distance(n) < distance(best) ? n : best), 0);
  }

  private move(event: KeyboardEvent): void {
    const step = ['ArrowLeft', '', 'ArrowRight'].indexOf(event.key) - 1;
    if (Math.abs(step) !== 1) return;
    event.preventDefault();
    this.hovered = clamp((this.hovered ?? -1) + step, 0, this.spec.xs.length - 1);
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
}

customElements.define('lab-chart', LabChart);
