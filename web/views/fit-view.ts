import { html, nothing, svg, type TemplateResult } from 'lit';
import { fitFacts, posteriorSheet } from '../../src/experiment/sheets.ts';
import { groupBy } from '../../src/math/arrays.ts';
import type { PosteriorRow } from '../../src/studies/fit/tables.ts';
import { download } from '../components/download.ts';
import { table } from '../components/table.ts';
import { View } from './view.ts';

/** Each row's 50% and 90% intervals. The elements of one variable share a scale, with a line at 0 if it is in range. */
function intervalPlots(rows: readonly PosteriorRow[]): TemplateResult[] {
  return groupBy(rows, ({ name }) => name.split('[')[0]).flatMap((variable) => {
    const low = Math.min(...variable.map(({ q5 }) => q5 ?? 0));
    const high = Math.max(...variable.map(({ q95 }) => q95 ?? 0));
    const x = (value: number | null): number => 4 + (high > low ? (152 * ((value ?? 0) - low)) / (high - low) : 76);
    return variable.map(
      ({ q5, q25, q50, q75, q95 }) => html`<svg class="interval" width="160" height="16" aria-hidden="true">
        ${low < 0 && high > 0 ? svg`<path class="zero" d="M${x(0)} 0V16" />` : nothing}
        <path d="M${x(q5)} 8H${x(q95)}" /><path class="half" d="M${x(q25)} 8H${x(q75)}" /><circle cx=${x(q50)} cy="8" r="3.5" />
      </svg>`,
    );
  });
}

class FitView extends View<'fit', unknown> {
  protected override render(): TemplateResult {
    const { summary } = this;
    if (!summary?.quality)
      return html`<p class="note">The posterior will appear here, once a guide is fitted and its draws are weighted.</p>`;
    const { headings, rows } = posteriorSheet(summary);
    const plots = intervalPlots(summary.posterior);
    return html`
      <dl class="facts">${fitFacts(summary).map(([name, text]) => html`<div><dt>${name}</dt><dd>${text}</dd></div>`)}</dl>
      ${table(
        'posterior',
        [...headings, 'Median, 50% and 90%'],
        rows.map((row, n) => [...row, plots[n]]),
      )}
      <div class="side">
        <button class="draws" ?disabled=${!summary.draws?.length} @click=${this.saveDraws}>Save draws as CSV</button>
        <span>${summary.draws ? 'Figures are Pareto-smoothed and importance-weighted, on each variable’s own scale.' : 'A link holds no draws. Rerun to save them.'}</span>
      </div>
    `;
  }

  private async saveDraws(): Promise<void> {
    const { posterior = [], draws = [] } = this.summary ?? {};
    const { drawsAsCsv } = await import('../../src/figures/export.ts');
    download('draws.csv', 'text/csv', drawsAsCsv({ posterior, draws }));
  }
}

customElements.define('fit-view', FitView);
