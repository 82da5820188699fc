import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { resolveEstimators } from '../../src/estimators/estimator.ts';
import { snrAt } from '../../src/experiment/checkpoint.ts';
import { onExamples, standingsSheet } from '../../src/experiment/sheets.ts';
import { Colours } from '../../src/figures/colours.ts';
import { among } from '../../src/figures/picks.ts';
import type { Against, RacePicks } from '../../src/figures/race.ts';
import { NOT_IN_LINK } from '../../src/figures/snr.ts';
import { formatCount } from '../../src/limits.ts';
import { groupBy } from '../../src/math/arrays.ts';
import type { ViewState } from '../../src/sharing/link.ts';
import type { CheckpointRow } from '../../src/studies/train/tables.ts';
import { select } from '../components/fields.ts';
import { panelFigure } from '../components/figure.ts';
import { progressOf } from '../components/progress.ts';
import { Session } from '../session.ts';
import { entryTable } from './entry-table.ts';
import { View } from './view.ts';
import './snr-view.ts';

interface Picks extends RacePicks {
  /** The run whose checkpoints are on offer, by its label, and the step of the one that is measured. */
  readonly run?: string;
  readonly step?: number;
}

class RaceView extends View<'train', Picks> {
  /** Measures SNR at a checkpoint, in a worker of its own so that the race can go on. */
  private probe?: Session;
  private probed?: string;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.closeProbe();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('experiment')) this.closeProbe();
  }

  protected override render(): TemplateResult {
    const { experiment, summary, picks } = this;
    const against = among<Against>(['step', 'samples'], picks.against);
    const colours = new Colours(resolveEstimators(experiment.estimators), experiment.K);
    const { standings = [] } = summary ?? {};
    const best = standings.filter((row) => row.best);

    return html`
      <div class="switch">
        <span class="side" role="group" aria-label="Against"><span>against</span>
          ${this.toggle('steps', against === 'step', { against: 'step' })}${this.toggle('samples', against === 'samples', { against: 'samples' })}
        </span>
        <span class="side" role="group" aria-label="Range"><span>show</span>
          ${this.toggle('the finish', !picks.isWhole, { isWhole: false })}${this.toggle('all', Boolean(picks.isWhole), { isWhole: true })}
        </span>
      </div>
      <div class="charts main">${this.panels().map(panelFigure)}</div>
      ${entryTable('standings', standingsSheet(best), best, colours)}
      <p class="note">The final figures, at each estimator’s own best learning rate${summary && onExamples(summary, 'final')}. Bands and ± are 95% intervals over seeds, and “level” means that it cannot be told from the leader.</p>
      <details><summary>Every learning rate</summary>${entryTable('rates', standingsSheet(standings), standings, colours)}</details>
      <section class="probe" data-status=${this.probe?.status ?? nothing}>${this.checkpointPicker(colours)} ${this.probeView()}</section>
    `;
  }

  private checkpointPicker(colours: Colours): TemplateResult {
    const { summary, picks } = this;
    const runs = groupBy(summary?.checkpoints ?? [], (row) => colours.label(row));
    if (runs.length === 0)
      return html`<h2>SNR at a checkpoint</h2><p class="note">${summary && !summary.checkpoints ? NOT_IN_LINK : 'There are no checkpoints yet.'}</p>`;
    const labelOf = ([first]: readonly CheckpointRow[]): string => colours.label(first);
    const run = runs.find((own) => labelOf(own) === picks.run) ?? runs[0];
    const steps = run.map(({ step }) => [`${step}`, `step ${formatCount(step)}`] as const);
    const measure = (label: string, step?: number): void => this.pick({ run: label, step });
    const checkpoint = run.find(({ step }) => step === picks.step);
    if (checkpoint) this.measure(checkpoint);
    return html`<div class="side"><h2>SNR at a checkpoint</h2><span>of</span>
      ${select(
        'run',
        'Run',
        runs.map((own) => [labelOf(own), labelOf(own)]),
        labelOf(run),
        (label) => measure(label, picks.step),
      )}
      <span>at</span>
      ${select('checkpoint', 'Checkpoint', this.probe ? steps : [['', 'choose a step'], ...steps], `${(this.probe && picks.step) ?? ''}`, (step) => measure(labelOf(run), Number(step)))}
    </div>`;
  }

  private measure(checkpoint: CheckpointRow): void {
    const key = JSON.stringify({ ...checkpoint, values: undefined });
    if (key === this.probed) return;
    this.probed = key;
    this.probe ??= new Session(() => this.requestUpdate());
    this.probe.start(snrAt(this.experiment, checkpoint));
  }

  private probeView(): TemplateResult | typeof nothing {
    const { probe } = this;
    return probe
      ? html`${progressOf(probe)}<snr-view class="view" .experiment=${probe.experiment} .summary=${probe.summary} .picks=${probe.view} @pick=${({ detail }: CustomEvent<ViewState>) => probe.pick(detail)}></snr-view>`
      : nothing;
  }

  private closeProbe(): void {
    this.probe?.close();
    this.probe = this.probed = undefined;
  }
}

customElements.define('race-view', RaceView);
