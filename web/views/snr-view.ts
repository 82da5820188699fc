import { html, nothing, type TemplateResult } from 'lit';
import { SIDE_NAMES } from '../../src/experiment/format.ts';
import type { Experiment } from '../../src/experiment/schema.ts';
import type { Summary } from '../../src/experiment/summary.ts';
import type { ParameterRow } from '../../src/studies/tables.ts';
import type { ChartSpec } from '../components/chart-spec.ts';
import '../components/lab-chart.ts';
import { LightElement } from '../components/light-element.ts';
import { boundsChart, entrantsFor, essChart, snrChart, varianceChart } from './curves.ts';
import { boundsTable, figuresTable, slopesTable } from './tables.ts';

function figure(title: string, note: string, spec: ChartSpec): TemplateResult {
  return html`<figure><figcaption><h2>${title}</h2><span>${note}</span></figcaption><lab-chart .spec=${spec}></lab-chart></figure>`;
}

export class SnrView extends LightElement {
  static override properties = {
    experiment: { attribute: false },
    summary: { attribute: false },
    chosen: { state: true },
  };
  declare experiment: Experiment;
  declare summary?: Summary;
  declare chosen?: string;
  /** Kept between runs, so that the switch does not flicker while the next one starts. */
  private parameters: readonly ParameterRow[] = [];

  protected override render(): TemplateResult {
    const { experiment, summary } = this;
    this.parameters = summary?.parameters ?? this.parameters;
    const { parameters } = this;
    const parameter =
      parameters.find(({ name }) => name === this.chosen) ??
      parameters.find(({ side }) => side === 'phi') ??
      parameters[0];
    const entrants = summary && parameter ? entrantsFor(experiment, summary, parameter) : [];
    const hasBounds = entrants.some(({ rows }) => rows.some((row) => row.snr === null && row.snrInterval));
    return html`
      <div class="switch" role="group" aria-label="Gradient in">${this.switches(parameter)}</div>
      <div class="charts main">
        ${figure('Signal-to-noise ratio', hasBounds ? '▽ is an upper bound: more replicates may resolve it' : 'with 95% bands', snrChart(experiment, entrants))}
        ${figure('Variance', 'of one estimate, summed over coordinates', varianceChart(experiment, entrants))}
      </div>
      ${parameter ? slopesTable(entrants, parameter.side) : nothing}
      <p class="note">
        Slopes are of log SNR against log K, and theory is their limit for large K. A biased estimator can have a fine SNR
        for the wrong gradient, so compare only those that aim at the same thing.
      </p>
      <div class="charts">
        ${figure('Bounds on the log evidence', 'the upper one is biased low at small K', boundsChart(experiment, summary))}
        ${figure('Effective sample size', 'variances are unreliable where it stays small', essChart(experiment, summary))}
      </div>
      <details>
        <summary>Table of figures</summary>
        ${figuresTable(entrants)} ${summary ? boundsTable(summary) : nothing}
      </details>
    `;
  }

  private switches(current?: ParameterRow): TemplateResult[] {
    return (['phi', 'theta'] as const).map((side) => {
      const own = this.parameters.filter((parameter) => parameter.side === side);
      const choose = (name: string) => (): void => {
        this.chosen = name;
      };
      const buttons = own.map(
        ({ name }) =>
          html`<button aria-pressed=${name === current?.name} value=${name} @click=${choose(name)}>${name}</button>`,
      );
      return html`<span class="side"><span>${SIDE_NAMES[side]}</span>${own.length > 0 ? buttons : html`<button disabled>none</button>`}</span>`;
    });
  }
}

customElements.define('snr-view', SnrView);
