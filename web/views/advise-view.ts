import { html, nothing, type TemplateResult } from 'lit';
import { candidatesSheet, formatChoice, standingsSheet } from '../../src/experiment/sheets.ts';
import { adviceColours } from '../../src/figures/race.ts';
import { panelFigure } from '../components/figure.ts';
import { entryTable } from './entry-table.ts';
import { View } from './view.ts';

class AdviseView extends View<'advise', unknown> {
  protected override render(): TemplateResult {
    if (!this.summary?.candidates.length)
      return html`<p class="note">The lab fits the model, times each estimator, measures it early, midway and late in training, and races the best.</p>`;
    const { recommendation, reason, candidates, standings } = this.summary;
    const colours = adviceColours(this.experiment);
    const best = standings.filter((row) => row.best);
    const headline =
      recommendation && formatChoice({ ...recommendation, estimator: colours.name(recommendation.estimator) });
    return html`
      ${headline ? html`<div class="advice"><h2>${headline}</h2><p>${reason}</p></div>` : nothing}
      <h2>Variance of the guide’s gradient for the same time</h2>
      ${entryTable('candidates', candidatesSheet(candidates), candidates, colours)}
      <p class="note">Each figure is a multiple of the quietest candidate’s. M is how many estimates a step can average within the budget.</p>
      <div class="charts main">${this.panels().map(panelFigure)}</div>
      ${entryTable('standings', standingsSheet(best), best, colours)}
    `;
  }
}

customElements.define('advise-view', AdviseView);
