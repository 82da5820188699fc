import { html, nothing, type TemplateResult } from 'lit';
import { SIDE_NAMES } from '../../src/experiment/format.ts';
import { figureOf, MEASURES, type MeasureId } from '../../src/experiment/measures.ts';
import { axisName } from '../../src/studies/snr/axis.ts';
import type { ParameterRow } from '../../src/studies/snr/tables.ts';
import { select } from '../components/fields.ts';
import { chart, figure } from '../components/figure.ts';
import { boundsChart, entrantName, essChart, measureChart } from './curves.ts';
import { gradientHistograms, logWeightHistograms, logWeightNote } from './distributions.ts';
import { filterFigures } from './particles.ts';
import { type Entrant, type Picks, Slice } from './slice.ts';
import { boundsTable, figuresTable, slopesTable } from './tables.ts';
import { among, View } from './view.ts';

interface ViewPicks extends Picks {
  readonly signal: MeasureId;
  readonly noise: MeasureId;
  readonly histogramOf?: string;
}

const CHOICES = { signal: ['snr', 'coordinate', 'directional'], noise: ['variance', 'bias', 'mse', 'cosine'] } as const;

class SnrView extends View<'snr', ViewPicks> {
  /** Kept between runs, so that the switch does not flicker while the next one starts. */
  private parameters: readonly ParameterRow[] = [];

  protected override render(): TemplateResult {
    const { experiment, summary, picks } = this;
    this.parameters = summary?.parameters ?? this.parameters;
    const { parameters } = this;
    const parameter =
      parameters.find(({ name }) => name === picks.parameter) ??
      parameters.find(({ side }) => side === 'phi') ??
      parameters[0];
    const slice = new Slice(experiment, summary, picks);
    const entrants = slice.entrants(parameter);
    return html`
      <div class="switch">${this.parameterSwitch(parameter)} ${this.axisSwitch(slice)}</div>
      <div class="charts main">${this.measureFigure('signal', slice, entrants)} ${this.measureFigure('noise', slice, entrants)}</div>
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
      <details><summary>Table of figures</summary>${figuresTable(slice, entrants, [among(CHOICES.signal, picks.signal), among(CHOICES.noise, picks.noise)])} ${boundsTable(slice)}</details>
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

  private measureFigure(place: keyof typeof CHOICES, slice: Slice, entrants: readonly Entrant[]): TemplateResult {
    const measure = among<MeasureId>(CHOICES[place], this.picks[place]);
    const options = CHOICES[place].map((id) => [id, MEASURES[id].title] as const);
    const title = select(place, `Measure of ${place}`, options, measure, (id) => this.pick({ [place]: id }));
    const figures = entrants.flatMap(({ rows }) => rows.map((row) => figureOf(row, measure)));
    const hasBounds = figures.some(({ value, interval }) => value === null && interval);
    const note = hasBounds ? '▽ is an upper bound, where the figure is not resolved' : MEASURES[measure].note;
    return figure(title, note, chart(measureChart(measure, slice, entrants)));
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
