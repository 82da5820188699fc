import type { TemplateResult } from 'lit';
import { html, nothing, svg } from 'lit';
import { fieldsOf, resolveEstimators } from '../../src/estimators/estimator.ts';
import { formatFigure } from '../../src/experiment/format.ts';
import { estimatesSheet } from '../../src/experiment/sheets.ts';
import type { MechanismSummary } from '../../src/experiment/summaries/mechanism.ts';
import { Colours } from '../../src/figures/colours.ts';
import type { Pen } from '../../src/figures/pens.ts';
import { NOT_IN_LINK } from '../../src/figures/snr.ts';
import { largest } from '../../src/math/arrays.ts';
import type { EstimateRow } from '../../src/studies/mechanism/tables.ts';
import { emitEdit, slider } from '../components/fields.ts';
import { figure } from '../components/figure.ts';
import { table } from '../components/table.ts';
import { arrow } from '../plane/arrow.ts';
import type { Span } from '../plane/field.ts';
import { productOf, surfaceOf } from '../plane/field.ts';
import { meanHandle } from '../plane/handle.ts';
import { pairPicker } from '../plane/pair-picker.ts';
import type { Picture } from '../plane/plane.ts';
import { outlines, Plane, SIDE } from '../plane/plane.ts';
import { entryTable } from './entry-table.ts';
import { View } from './view.ts';
import '../components/lab-formula.ts';

/** The longest arrow, as a share of the side. */
const LONGEST_ARROW = 0.3;
const VALUES_OF_K = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64];

/** The samples are the subject here, so the posterior's far tails may be cut off. */
function middleOf([low, high]: Span): Span {
  return [low + 0.18 * (high - low), high - 0.18 * (high - low)];
}

class MechanismView extends View<'mechanism', { readonly estimator: string }> {
  private backdrop?: { readonly key: string; readonly plane: Plane; readonly posterior?: Picture };

  protected override render(): TemplateResult {
    const { experiment, latest: summary } = this;
    if (!summary) return html`<p class="note">The samples and their arrows will appear here.</p>`;
    const estimators = resolveEstimators(experiment.estimators);
    const colours = new Colours(estimators);
    const row =
      summary.estimates.find(({ estimator }) => estimator === (this.picks.estimator ?? 'iwae')) ?? summary.estimates[0];
    const chosen = estimators.find(({ label }) => label === row.estimator) ?? estimators[0];
    const setAlpha = (alpha: number, event: Event): void =>
      emitEdit(event, () => ({
        estimators: experiment.estimators.map((choice, n) =>
          estimators[n] === chosen ? { ...fieldsOf(choice), alpha } : choice,
        ),
      }));
    const place = VALUES_OF_K.findLastIndex((K) => K <= experiment.samples);
    return html`
      <div class="switch">
        <span class="side" role="group" aria-label="Estimator">${summary.estimates.map(({ estimator }) => this.toggle(colours.name(estimator), estimator === row.estimator, { estimator }))}</span>
        ${slider('samples', 'K', [0, VALUES_OF_K.length - 1, 1], place, (n, event) => emitEdit(event, () => ({ samples: VALUES_OF_K[n] })), `${experiment.samples}`)}
        ${chosen.options.alpha === undefined ? nothing : slider('alpha', 'α', [0, 1, 0.05], chosen.options.alpha, setAlpha)}
        ${
          summary.latents.length > 2
            ? pairPicker(
                summary.latents,
                experiment.latents.map((n) => n - 1),
                (pair, event) => emitEdit(event, () => ({ latents: pair.map((n) => n + 1) })),
              )
            : nothing
        }
      </div>
      <div class="rule"><lab-formula .record=${chosen.record}></lab-formula><span>${chosen.record.summary} A bar marks a normalised weight.</span></div>
      <div class="charts" aria-busy=${!this.summary}>${this.samplesFigure(summary, row)} ${this.cloudFigure(summary, row, colours.pen(row))}</div>
      ${entryTable('estimates', estimatesSheet(summary), summary.estimates, colours)}
      <details><summary>Table of samples</summary>${table(
        'samples',
        ['Sample', 'At', 'Weight', 'Path term', 'Score term'],
        summary.samples.map(({ at, weight }, k) => [
          k + 1,
          ...[at, [weight], row.path[k], row.score[k]].map((values) => values?.map(formatFigure).join(', ')),
        ]),
      )}</details>`;
  }

  /** The estimators with a path term share one scale, so that their sizes can be compared. Any other gets its own if it must. */
  private scaleFor(
    { estimates }: MechanismSummary,
    row: EstimateRow,
    sizeOf: (row: EstimateRow) => number,
  ): { size: number; note: string } {
    const shared = largest(estimates.filter(({ path }) => path.some(([x, y]) => x || y)).map(sizeOf));
    const size = Math.max(shared, sizeOf(row)) || 1;
    return {
      size,
      note:
        shared > 0 && size > 1.2 * shared
          ? ` It is drawn ${formatFigure(size / shared)} times smaller than the others.`
          : '',
    };
  }

  private samplesFigure(summary: MechanismSummary, row: EstimateRow): TemplateResult {
    const { values, latents, model } = this.experiment;
    const pair = latents.map((latent) => latent - 1);
    const factors = pair.map((n) => summary.guide[n] ?? { mean: 0, sd: 1 });
    const key = JSON.stringify([model.source, summary.posterior]);
    if (this.backdrop?.key !== key) {
      const surface = summary.posterior && surfaceOf(summary.posterior, [0, 1]);
      const plane = Plane.around(
        productOf(factors, 2.5).spans,
        ...(surface ? [[middleOf(surface.spans[0]), middleOf(surface.spans[1])] as const] : []),
      );
      this.backdrop = { key, plane, posterior: surface && plane.picture(surface) };
    }
    const { plane, posterior } = this.backdrop;
    // A gradient is per unit of each latent, so on the page it is divided by the scale, and then crosses contours squarely.
    const onPage = (gradient: readonly number[] = []): number[] =>
      gradient.map((value, axis) => value / plane.scale(axis));
    const { size, note } = this.scaleFor(summary, row, ({ path, score }) =>
      largest([...path, ...score].map((term) => Math.hypot(...onPage(term)))),
    );
    const arrows = (['score', 'path'] as const).flatMap((part) =>
      summary.samples.map(({ at }, k) =>
        arrow(
          plane.place(at),
          onPage(row[part][k]).map((value) => (value * LONGEST_ARROW * SIDE) / size),
          part,
        ),
      ),
    );
    const logStd = summary.guide.map(({ sd }) => Math.log(sd));
    return figure(
      html`<h2>Each sample’s <span class="key path">path term</span> and <span class="key score">score term</span></h2>`,
      `over the posterior (blue) and q (orange). Dots are sized by weight. Drag the ring to move q.${note}`,
      html`<svg class="plane" viewBox="-46 -4 ${SIDE + 50} ${SIDE + 50}" role="group" aria-label="The samples and their arrows. The table of samples has the values.">
        ${plane.axes(pair.map((n) => summary.latents[n]))}
        <svg width=${SIDE} height=${SIDE}>${posterior ? outlines(posterior, 'posterior faint') : nothing} ${outlines(plane.picture(productOf(factors)), 'guide faint')}
          ${summary.samples.map(({ at, weight }) => svg`<circle class="sample" cx=${plane.place(at)[0]} cy=${plane.place(at)[1]} r=${1.5 + 13 * Math.sqrt(weight)} />`)} ${arrows}</svg>
        ${meanHandle(plane, pair, summary.guide, { logStd, ...values }, 'The mean of q')}
      </svg>`,
    );
  }

  private cloudFigure(summary: MechanismSummary, row: EstimateRow, { colour }: Pen): TemplateResult {
    const reaches = [0, 1].map((axis) =>
      this.scaleFor(summary, row, ({ mean, sd }) => Math.abs(mean[axis]) + 2.5 * sd[axis]),
    );
    const plane = new Plane([
      [-reaches[0].size, reaches[0].size],
      [-reaches[1].size, reaches[1].size],
    ]);
    const [origin, truth, mean] = [[0, 0], row.truth, row.mean].map((point) => plane.place(point));
    return figure(
      'The estimates',
      row.cloud.length > 0
        ? `each from K new samples. The arrow is the gradient of its target, and the cross is their mean.${reaches[0].note}`
        : NOT_IN_LINK,
      html`<svg class="plane" viewBox="-46 -4 ${SIDE + 50} ${SIDE + 50}" role="img" aria-label="A cloud of gradient estimates. The table below has its mean and sd.">
        ${plane.axes(this.experiment.latents.map((n) => `gradient in the mean of ${summary.latents[n - 1]}`))}
        <svg width=${SIDE} height=${SIDE}><path class="frame" d="M0 ${origin[1]}H${SIDE}M${origin[0]} 0V${SIDE}" />
          <path class="cloud" stroke="var(${colour})" d=${row.cloud.map((point) => `M${plane.place(point)}h0`).join('')} />
          ${arrow(
            origin,
            truth.map((value, axis) => value - origin[axis]),
            'truth',
          )}<path class="arrow truth" d="M${mean}m-5 -5l10 10m0 -10l-10 10" /></svg>
      </svg>`,
    );
  }
}

customElements.define('mechanism-view', MechanismView);
