import { html, type TemplateResult } from 'lit';
import type { Unavailable } from '../../src/estimators/lineup.ts';
import { formatKList, parseKList } from '../../src/experiment/format.ts';
import type { Experiment } from '../../src/experiment/schema.ts';
import { axisName } from '../../src/studies/axis.ts';
import { axisFields } from './axis-fields.ts';
import { EstimatorFields } from './estimator-fields.ts';
import { numberIn, textField } from './fields.ts';
import { LightElement } from './light-element.ts';

/** Shows an experiment's settings. A change goes up as an `edit` event. */
class LabControls extends LightElement {
  static override properties = { experiment: { attribute: false }, unavailable: { attribute: false } };
  declare experiment: Experiment;
  declare unavailable: readonly Unavailable[];

  protected override render(): TemplateResult {
    const { K, replicates, seed, estimators, axis } = this.experiment;
    const fields = new EstimatorFields(estimators, this.unavailable, axis && axisName(axis));
    return html`
      <div class="fields">
        ${textField('K', 'Samples, K', formatKList(K), (text) => ({ K: parseKList(text) }), 'A list such as 1, 5, 50, or 1..1024 for doublings')}
        <div class="pair">
          ${textField('replicates', 'Replicates', replicates, (text) => ({ replicates: numberIn(text) }))}
          ${textField('seed', 'Seed', seed, (text) => ({ seed: numberIn(text) }))}
        </div>
        ${axisFields(this.experiment)}
      </div>
      <h2>Estimators, by target</h2>
      <div class="estimators">${fields.catalogue()}</div>
      ${fields.reasons()} ${fields.custom()}
    `;
  }
}

customElements.define('lab-controls', LabControls);
