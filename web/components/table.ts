import type { TemplateResult } from 'lit';
import { html } from 'lit';
import type { Sheet } from '../../src/experiment/sheets.ts';

export type Cell = string | number | TemplateResult;

/** The first cell of each row is its heading. */
export function table(name: string, headings: readonly string[], rows: readonly (readonly Cell[])[]): TemplateResult {
  return html`<div class="scroller" tabindex="0" role="group" aria-label="Table of ${name}">
    <table class=${name}>
      <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
      <tbody>${rows.map(([first, ...rest]) => html`<tr><th scope="row">${first}</th>${rest.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;
}

export function sheetTable(name: string, { headings, rows }: Sheet): TemplateResult {
  return table(name, headings, rows);
}
