import { html, type TemplateResult } from 'lit';
import type { ChartSpec } from './chart-spec.ts';
import './lab-chart.ts';

export type Cell = string | number | TemplateResult;

export function figure(title: string | TemplateResult, note: string, body: TemplateResult): TemplateResult {
  const heading = typeof title === 'string' ? html`<h2>${title}</h2>` : title;
  return html`<figure><figcaption>${heading}<span>${note}</span></figcaption>${body}</figure>`;
}

export function chart(spec: ChartSpec): TemplateResult {
  return html`<lab-chart .spec=${spec}></lab-chart>`;
}

/** The first cell of each row is its heading. */
export function table(name: string, headings: readonly string[], rows: readonly (readonly Cell[])[]): TemplateResult {
  return html`<div class="scroller" tabindex="0" role="group" aria-label="Table of ${name}">
    <table class=${name}>
      <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
      <tbody>${rows.map(([first, ...rest]) => html`<tr><th scope="row">${first}</th>${rest.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;
}
