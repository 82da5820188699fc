import { html, nothing, type TemplateResult } from 'lit';
import { SIDE_NAMES } from '../../src/experiment/format.ts';
import { MEASURES } from '../../src/experiment/measures.ts';
import type { Panel } from '../../src/figures/chart.ts';
import { type Entrant, Slice } from '../../src/figures/slice.ts';
import type { SnrPicks } from '../../src/figures/snr.ts';
import {
  boundsChart,
  entrantName,
  essChart,
  MEASURE_CHOICES,
  pickedMeasures,
  pickedParameter,
} from '../../src/figures/snr.ts';
import { axisName } from '../../src/studies/snr/axis.ts';
import type { ParameterRow } from '../../src/studies/snr/tables.ts';
import { select } from '../components/fields.ts';
import { chart, figure } from '../components/figure.ts';
import { gradientHistograms, logWeightHistograms, logWeightNote } from './distributions.ts';
import { filterFigures } from './particles.ts';
import { boundsTable, figuresTable, slopesTable } from './tables.ts';
import { View } from './view.ts';

interface ViewPicks extends SnrPicks {
  readonly histogramOf?: string;
}

class SnrView extends View<'snr', ViewPicks> {
  /** Kept between runs, so that the switch does not flicker while the next one starts. */
  private parameters: readonly ParameterRow[] = [];

  protected override render(): TemplateResult {
    const { experiment, summary, picks } = this;
    this.parameters = summary?.parameters ?? this.parameters;
    const parameter = pickedParameter(this.parameters, picks);
    const slice = new Slice(experiment, summary, picks);
    const entrants = slice.entrants(parameter);
    return html`
      <div class="switch">${this.parameterSwitch(parameter)} ${this.axisSwitch(slice)}</div>
      <div class="charts main">${this.panels().map((panel, n) => this.measureFigure(n, panel))}</div>
      ${slopesTable(slice, entrants)}
      <p class="note">
        ${slice.againstK ? 'Slopes are of log SNR against log K, and theory is their limit for large K.' : nothing}
        A biased estimator can have a fine SNR for the wrong gradient, so compare only those with the same target.
      </p>
      ${summary?.bounds.some(({ objective }) => objective === 'smc') ? filterFigures(slice) : nothing}
      <div class="charts">
        ${figure('Bounds on the log evidence', 'the upper one is biased low at finite K', chart(boundsChart(slice)))}
        ${figure('Effective sample size', 'variances are unreliable where it stays small', chart(essChart(slice)))}
      </div>
      <div class="charts">
        ${this.histogramFigure(slice, entrants, parameter)} ${figure('Log weights', logWeightNote(slice), logWeightHistograms(slice))}
      </div>
      <details><summary>Table of figures</summary>${figuresTable(slice, entrants, pickedMeasures(picks))} ${boundsTable(slice)}</details>
    `;
  }

  private parameterSwitch(current?: ParameterRow): TemplateResult[] {
    return (['phi', 'theta'] as const).map((side) => {
      const buttons = this.parameters
        .filter((known) => known.side === side)
        .map(({ name }) => this.toggle(name, name === current?.name, { parameter: name }));
      return html`<span class="side" role="group" aria-label=${SIDE_NAMES[side]}>
        <span>${SIDE_NAMES[side]}</span>${buttons.length > 0 ? buttons : html`<button disabled>none</button>`}
      </span>`;
    });
  }

  private axisSwitch({ againstK, K, at }: Slice): TemplateResult | typeof nothing {
    const { axis } = this.experiment;
    if (!axis) return nothing;
    const name = againstK ? axisName(axis) : 'K';
    const options = (againstK ? axis.values : this.experiment.K).map(
      (value) => [`${value}`, `${name} = ${value}`] as const,
    );
    const choose = (value: string): void => this.pick(againstK ? { at: Number(value) } : { K: Number(value) });
    return html`<span class="side" role="group" aria-label="Against">
      <span>against</span>${this.toggle(axisName(axis), !againstK, { againstK: false })}${this.toggle('K', againstK, { againstK: true })}
      <span>at</span>${select('fixed', name, options, `${againstK ? at : K}`, choose)}
    </span>`;
  }

  private measureFigure(n: number, { note, spec }: Panel): TemplateResult {
    const place = n === 0 ? 'signal' : 'noise';
    const options = MEASURE_CHOICES[place].map((id) => [id, MEASURES[id].title] as const);
    return figure(
      select(place, `Measure of ${place}`, options, pickedMeasures(this.picks)[n], (id) => this.pick({ [place]: id })),
      note,
      chart(spec),
    );
  }

  private histogramFigure(slice: Slice, entrants: readonly Entrant[], parameter?: ParameterRow): TemplateResult {
    const labelOf = (entrant?: Entrant): string => entrant?.estimators[0].label ?? '';
    const shown = entrants.find((entrant) => labelOf(entrant) === (this.picks.histogramOf ?? 'iwae')) ?? entrants[0];
    const options = entrants.map((entrant) => [labelOf(entrant), entrantName(entrant)] as const);
    const title = select('histogram', 'Estimator for the histograms', options, labelOf(shown), (histogramOf) =>
      this.pick({ histogramOf }),
    );
    const coordinate =
      slice.summary?.gradientHistograms?.find((row) => row.parameter === parameter?.name)?.coordinate ?? 1;
    return figure(
      title,
      `estimates of coordinate ${coordinate} of ${parameter?.name ?? 'the gradient'}, with a line at 0`,
      gradientHistograms(slice, shown, parameter),
    );
  }
}

customElements.define('snr-view', SnrView);
