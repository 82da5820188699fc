import { html, nothing, type TemplateResult } from 'lit';
import { CATALOGUE } from '../../src/estimators/catalogue.ts';
import {
  formatFigure,
  formatInterval,
  formatMean,
  formatRange,
  formatSigned,
  formatSnr,
} from '../../src/experiment/format.ts';
import type { Summary } from '../../src/experiment/summary.ts';
import type { Side } from '../../src/model/model.ts';
import { TARGET_NAMES } from '../components/lab-controls.ts';
import { idOf, nameOf, swatch } from '../components/pens.ts';
import { type Entrant, OBJECTIVE_NAMES } from './curves.ts';

type Cell = string | number | TemplateResult;

/** The first cell of each row is its heading. */
function table(name: string, headings: readonly string[], rows: readonly (readonly Cell[])[]): TemplateResult {
  return html`<div class="scroller" tabindex="0" role="group" aria-label="Table of ${name}">
    <table class=${name}>
      <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
      <tbody>${rows.map(([first, ...rest]) => html`<tr><th scope="row">${first}</th>${rest.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;
}

function heading({ choices, pen }: Entrant): TemplateResult {
  return html`${swatch(pen)} ${choices.map(nameOf).join(', ')}`;
}

export function slopesTable(entrants: readonly Entrant[], side: Side): TemplateResult {
  const rows = entrants.flatMap((entrant) => {
    const { slope, choices, rows: own } = entrant;
    if (!slope) return [];
    const isBiased = side === 'phi' && CATALOGUE[idOf(choices[0])].biased;
    const target = html`${TARGET_NAMES[own[0].target]} ${isBiased ? html`<span class="tag">biased</span>` : nothing}`;
    const interval = formatInterval(slope.interval, formatSigned);
    return [
      [
        heading(entrant),
        target,
        html`<b>${formatSigned(slope.slope)}</b>`,
        formatSigned(slope.theory, 1),
        interval,
        formatRange(slope),
      ],
    ];
  });
  return table('slopes', ['Estimator', 'Aims at', 'Slope', 'Theory', '95% interval', 'Fitted over K'], rows);
}

export function figuresTable(entrants: readonly Entrant[]): TemplateResult {
  const rows = entrants.flatMap((entrant) =>
    entrant.rows.map((row) => [
      heading(entrant),
      row.K,
      formatSnr(row),
      formatInterval(row.snrInterval),
      formatFigure(row.totalVariance),
      formatInterval(row.totalVarianceInterval),
    ]),
  );
  return table('figures', ['Estimator', 'K', 'SNR', '95% interval', 'Total variance', '95% interval'], rows);
}

export function boundsTable({ bounds, ess }: Summary): TemplateResult {
  const rows = ess.map((row) => [row.K, ...bounds.filter(({ K }) => K === row.K).map(formatMean), formatMean(row)]);
  const objectives = [...new Set(bounds.map(({ objective }) => OBJECTIVE_NAMES[objective]))];
  return table('bounds', ['K', ...objectives, 'ESS'], rows);
}
