import { html, type TemplateResult } from 'lit';
import type { ChartSpec, Panel } from '../../src/figures/chart.ts';
import './lab-chart.ts';

export function figure(title: string | TemplateResult, note: string, body: TemplateResult): TemplateResult {
  const heading = typeof title === 'string' ? html`<h2>${title}</h2>` : title;
  return html`<figure><figcaption>${heading}<span>${note}</span></figcaption>${body}</figure>`;
}

export function chart(spec: ChartSpec): TemplateResult {
  return html`<lab-chart .spec=${spec}></lab-chart>`;
}

export function panelFigure({ title, note, spec }: Panel): TemplateResult {
  return figure(title, note, chart(spec));
}
