import type { TemplateResult } from 'lit';
import { html, nothing } from 'lit';
import { ascentSheet, comparisonSheet, factorsSheet, UPDATE_NAMES } from '../../src/experiment/sheets.ts';
import type { CaviSummary } from '../../src/experiment/summaries/cavi.ts';
import { thinned } from '../../src/figures/axes.ts';
import { among, upTo } from '../../src/figures/picks.ts';
import { LIMITS } from '../../src/limits.ts';
import { range } from '../../src/math/arrays.ts';
import { emitEdit, slider } from '../components/fields.ts';
import { figure, panelFigure } from '../components/figure.ts';
import { sheetTable } from '../components/table.ts';
import { productOf, surfaceOf } from '../plane/field.ts';
import { meanHandle } from '../plane/handle.ts';
import { pairPicker } from '../plane/pair-picker.ts';
import type { Picture } from '../plane/plane.ts';
import { outlines, Plane, SIDE } from '../plane/plane.ts';
import { evidenceBar, historyOf, marginals, sideBySide } from './ascent.ts';
import { View } from './view.ts';

interface Picks {
  readonly step: number;
  readonly across: number;
  readonly up: number;
}

const PLAY_MILLISECONDS = 350;
const MOST_TABLE_ROWS = 400;

class CaviView extends View<'cavi', Picks> {
  static override properties = { player: { state: true } };

  declare player?: ReturnType<typeof setInterval>;

  private backdrop?: { readonly key: string; readonly plane: Plane; readonly posterior?: Picture };

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.pause();
  }

  protected override render(): TemplateResult {
    const {
      picks,
      latest: summary,
      experiment: { data },
    } = this;
    if (!summary) return html`<p class="note">The factors will appear here, one update at a time.</p>`;
    const count = Math.min(summary.latents.length, LIMITS.freeFormLatents);
    const step = upTo(summary.elbo.length, picks.step, summary.elbo.length);
    const across = upTo(count - 1, picks.across, 0);
    const pair = [
      across,
      among(
        range(count).filter((n) => n !== across),
        picks.up,
      ),
    ];

    return html`
      <div class="switch">${this.stepper(summary, step)} ${count > 2 ? pairPicker(summary.latents.slice(0, count), pair, ([first, second]) => this.pick({ across: first, up: second })) : nothing}
        ${typeof data.rho === 'number' && Math.abs(data.rho) < 1 ? slider('rho', 'Correlation', [-0.99, 0.99, 0.01], data.rho, (rho, event) => emitEdit(event, () => ({ data: { ...data, rho } }))) : nothing}
      </div>
      <div class="charts" aria-busy=${!this.summary}>
        ${count > 1 ? this.planeFigure(summary, pair, step) : nothing}
        <div class="view">
          ${figure('The evidence, split', `with ${UPDATE_NAMES[summary.updates]}; the gap is on a log scale`, evidenceBar(summary, step))}
          ${this.panels(summary).map(panelFigure)}
        </div>
      </div>
      ${
        summary.comparison.length > 0
          ? html`
        ${count > 1 && this.backdrop?.posterior ? figure('Side by side', 'draws from each approximation, over the posterior. Weighting picks one of K draws from the mean-field guide.', sideBySide(summary, this.backdrop.plane, this.backdrop.posterior, pair)) : nothing}
        ${sheetTable('comparison', comparisonSheet(summary, pair.slice(0, count)))}`
          : nothing
      }
      <details><summary>Tables of factors and updates</summary>
        ${sheetTable('factors', factorsSheet(summary))} ${sheetTable(
          'updates',
          ascentSheet(
            summary,
            thinned(
              summary.elbo.map((_, n) => n + 1),
              MOST_TABLE_ROWS,
            ),
          ),
        )}
      </details>`;
  }

  private stepper({ elbo, steps, latents }: CaviSummary, step: number): TemplateResult {
    const go = (to: number): void => {
      this.pause();
      this.pick({ step: to });
    };
    return html`<span class="side" role="group" aria-label="Updates">
      <button name="reset" @click=${() => go(0)}>Reset</button>
      <button name="step" @click=${() => go((step + 1) % (elbo.length + 1))}>Step</button>
      <button name="play" @click=${() => (this.player ? this.pause() : this.play(step % elbo.length, elbo.length))}>${this.player ? 'Pause' : 'Play'}</button>
      </span>
      ${slider('update', 'Update', [0, elbo.length, 1], step, go, step === 0 ? 'the start' : `${step} of ${elbo.length}: ${latents[steps[step - 1]?.latent - 1]}`)}`;
  }

  private play(from: number, last: number): void {
    let step = from;
    this.pick({ step });
    this.player = setInterval(() => {
      this.pick({ step: ++step });
      if (step >= last) this.pause();
    }, PLAY_MILLISECONDS);
  }

  private pause(): void {
    clearInterval(this.player);
    this.player = undefined;
  }

  /** The window and the posterior's contours change only with the problem, so that they hold still under a drag. */
  private backdropFor(summary: CaviSummary, pair: readonly number[]): NonNullable<CaviView['backdrop']> {
    // The dimmed result of other data must not be taken for that of the new data.
    if (this.backdrop && !this.summary) return this.backdrop;
    const { posterior, logEvidence } = summary;
    const key = JSON.stringify([
      this.experiment.model.source,
      pair,
      posterior?.kind === 'gaussian' ? posterior : this.experiment.data,
      posterior && logEvidence,
    ]);
    const isWaiting = !posterior && this.backdrop?.key.startsWith(key.slice(0, key.lastIndexOf(',')));
    if (this.backdrop && (this.backdrop.key === key || isWaiting)) return this.backdrop;
    const history = historyOf(summary, pair, summary.steps.length);
    const surface = posterior && surfaceOf(posterior, pair);
    const plane = Plane.around(
      productOf(history[0], 1.5).spans,
      surface?.spans ?? productOf(history[history.length - 1]).spans,
    );
    this.backdrop = { key, plane, posterior: surface && plane.picture(surface) };
    return this.backdrop;
  }

  private planeFigure(summary: CaviSummary, pair: readonly number[], step: number): TemplateResult {
    const { plane, posterior } = this.backdropFor(summary, pair);
    const history = historyOf(summary, pair, step);
    const guide = plane.picture(productOf(history[history.length - 1]));
    const title = html`<h2><span class="key posterior">The posterior</span> and <span class="key guide">q</span></h2>`;
    return figure(
      title,
      posterior
        ? 'contours hold 50%, 90% and 99%. Drag the ring to move the start.'
        : 'q is drawn as a Gaussian until a run finds the posterior',
      html`<svg class="plane" viewBox="-46 -66 ${SIDE + 112} ${SIDE + 112}" role="group" aria-label="Contours of the posterior and of q, with their marginals">
        ${plane.axes(pair.map((n) => summary.latents[n]))} ${marginals(plane, { posterior, guide })}
        <svg width=${SIDE} height=${SIDE}>${posterior ? outlines(posterior, 'posterior') : nothing} ${outlines(guide, 'guide')}
          <path class="route" d="M${history.map((factors) => plane.place(factors.map(({ mean }) => mean))).join('L')}" /></svg>
        ${meanHandle(plane, pair, summary.start, this.experiment.values, 'The start')}
      </svg>`,
    );
  }
}

customElements.define('cavi-view', CaviView);
