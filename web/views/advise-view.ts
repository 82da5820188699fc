import { html, nothing, type TemplateResult } from 'lit';
import { CATALOGUE } from '../../src/estimators/catalogue.ts';
import { resolveEstimators } from '../../src/estimators/estimator.ts';
import { candidatesSheet, formatChoice, standingsSheet } from '../../src/experiment/sheets.ts';
import { chart, figure } from '../components/figure.ts';
import { Colours, entryTable, raceChart } from './race.ts';
import { View } from './view.ts';

class AdviseView extends View<'advise', unknown> {
  protected override render(): TemplateResult {
    if (!this.summary?.candidates.length)
      return html`<p class="note">The lab fits the model, times each estimator, measures it early, midway and late in training, and races the best.</p>`;
    const { recommendation, reason, candidates, standings, curves } = this.summary;
    const colours = new Colours(resolveEstimators(this.experiment.estimators ?? Object.keys(CATALOGUE)), []);
    const best = standings.filter((row) => row.best);
    const headline =
      recommendation && formatChoice({ ...recommendation, estimator: colours.name(recommendation.estimator) });
    return html`
      ${headline ? html`<div class="advice"><h2>${headline}</h2><p>${reason}</p></div>` : nothing}
      <h2>Variance of the guide’s gradient for the same time</h2>
      ${entryTable('candidates', candidatesSheet(candidates), candidates, colours)}
      <p class="note">Each figure is a multiple of the quietest candidate’s. M is how many estimates a step can average within the budget.</p>
      <div class="charts main">${figure('The race', 'the target’s own bound, with as many steps as each can take in the same time', chart(raceChart(curves, 'bound', 'step', colours)))}</div>
      ${entryTable('standings', standingsSheet(best), best, colours)}
    `;
  }
}

customElements.define('advise-view', AdviseView);
