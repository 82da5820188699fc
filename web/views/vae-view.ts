import type { TemplateResult } from 'lit';
import { html, nothing } from 'lit';
import { ref } from 'lit/directives/ref.js';
import { fromBase64 } from '../../src/data/bytes.ts';
import { resolveEstimators } from '../../src/estimators/estimator.ts';
import { likelihoodNote, likelihoodsSheet } from '../../src/experiment/sheets.ts';
import { Colours } from '../../src/figures/colours.ts';
import type { NetworkPicks } from '../../src/figures/network.ts';
import { layerChoice } from '../../src/figures/network.ts';
import { among } from '../../src/figures/picks.ts';
import { NOT_IN_LINK } from '../../src/figures/snr.ts';
import { formatCount } from '../../src/limits.ts';
import type { VaeTables } from '../../src/studies/vae/tables.ts';
import { select } from '../components/fields.ts';
import { figure, panelFigure } from '../components/figure.ts';
import { entryTable } from './entry-table.ts';
import { View } from './view.ts';

const STRIPS = {
  originals: 'Held-out images',
  reconstructions: 'Their reconstructions',
  samples: 'Samples from the model',
} as const;

/** Paints a strip of images side by side. */
function painter(base64: string, { height, width }: VaeTables['images']): (canvas?: Element) => void {
  return (canvas) => {
    const pixels = fromBase64(base64);
    if (!(canvas instanceof HTMLCanvasElement) || pixels.length === 0) return;
    const picture = new ImageData(pixels.length / height, height);
    for (const [n, value] of pixels.entries()) {
      const [image, row, column] = [Math.floor(n / width / height), Math.floor(n / width) % height, n % width];
      picture.data.set([value, value, value, 255], 4 * (row * picture.width + image * width + column));
    }
    Object.assign(canvas, { width: picture.width, height }).getContext('2d')?.putImageData(picture, 0, 0);
  };
}

class VaeView extends View<'vae', NetworkPicks & { readonly run: string }> {
  protected override render(): TemplateResult {
    const { experiment, summary } = this;
    const colours = new Colours(resolveEstimators(experiment.estimators), experiment.K);
    const [learning, ...gradients] = this.panels().map(panelFigure);
    const { layers, steps, layer, step } = layerChoice(summary, this.picks);
    return html`
      <div class="charts main">${learning} ${this.pictures(colours)}</div>
      ${summary?.likelihoods.length ? html`${entryTable('likelihoods', likelihoodsSheet(summary), summary.likelihoods, colours)}<p class="note">${likelihoodNote(experiment, summary)}</p>` : nothing}
      ${
        layers.length > 0
          ? html`<div class="side"><span>The gradient in</span>${select(
              'layer',
              'Layer',
              layers.map((name) => [name, name]),
              layer,
              (name) => this.pick({ layer: name }),
            )}
        <span>at</span>${select(
          'step',
          'Checkpoint',
          steps.map((own) => [`${own}`, `step ${formatCount(own)}`]),
          `${step}`,
          (own) => this.pick({ step: Number(own) }),
        )}<span>of the first run</span></div>`
          : nothing
      }
      <div class="charts">${gradients}</div>
      <p class="note">Drop an IDX file of images, such as MNIST’s, to train on them. Drop a checkpoint to go on from it.</p>`;
  }

  private pictures(colours: Colours): TemplateResult {
    const { summary } = this;
    const all = summary?.pictures ?? [];
    const labels = all.map((row) => colours.label(row));
    const row = all[labels.indexOf(among(labels, this.picks.run))];
    const title =
      all.length > 1
        ? select(
            'run',
            'Run to show',
            labels.map((label) => [label, label]),
            colours.label(row),
            (run) => this.pick({ run }),
          )
        : 'Pictures';
    if (!summary || !row)
      return figure(title, summary && !summary.pictures ? NOT_IN_LINK : 'They appear at the first checkpoint.', html``);
    const strips = (Object.keys(STRIPS) as (keyof typeof STRIPS)[]).filter((name) => row[name]);
    return figure(
      title,
      `each pixel’s probability, with ${summary.readings.findLast((own) => own.estimator === row.estimator && own.K === row.K)?.activeUnits} active units`,
      html`${strips.map((name) => html`<div class="pictures"><span class="note">${STRIPS[name]}</span><canvas role="img" aria-label=${STRIPS[name]} ${ref(painter(row[name], summary.images))}></canvas></div>`)}`,
    );
  }
}

customElements.define('vae-view', VaeView);
