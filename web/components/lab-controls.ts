import { html, type TemplateResult } from 'lit';
import type { Unavailable } from '../../src/estimators/lineup.ts';
import type { AnyExperiment } from '../../src/experiment/types.ts';
import { axisName } from '../../src/studies/snr/axis.ts';
import { EstimatorFields } from './estimator-fields.ts';
import { LightElement } from './light-element.ts';
import { studyFields } from './study-fields.ts';

/** Shows an experiment's settings. A change goes up as an `edit` event. */
class LabControls extends LightElement {
  static override properties = { experiment: { attribute: false }, unavailable: { attribute: false } };
  declare experiment: AnyExperiment;
  declare unavailable: readonly Unavailable[];

  protected override render(): TemplateResult {
    const { experiment } = this;
    const settings = html`<div class="fields">${studyFields(experiment)}</div>`;
    if (!('K' in experiment || experiment.study === 'mechanism')) return settings;
    const axis = experiment.study === 'snr' ? experiment.axis : undefined;
    const fields = new EstimatorFields(experiment.estimators, this.unavailable, axis && axisName(axis));
    return html`
      ${settings}
      <h2>Estimators, by target</h2>
      <div class="estimators">${fields.catalogue(true)}</div>
      <details class="more"><summary>More estimators</summary><div class="estimators">${fields.catalogue(false)}</div>${fields.reasons()}</details>
      ${fields.custom()}`;
  }
}

customElements.define('lab-controls', LabControls);
