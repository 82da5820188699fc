import { html, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { CATALOGUE, type Target } from '../../src/estimators/catalogue.ts';
import type { EstimatorChoice } from '../../src/estimators/estimator.ts';
import { formatKList, parseKList } from '../../src/experiment/format.ts';
import type { Experiment } from '../../src/experiment/schema.ts';
import { LightElement } from './light-element.ts';
import { idOf, nameOf, penOf, swatch } from './pens.ts';

/** The detail of an `edit` event. It is a function because reading a field can fail. */
export type Edit = () => Partial<Experiment>;

export const TARGET_NAMES: Readonly<Record<Target, string>> = {
  elbo: 'ELBO',
  iwae: 'K-sample bound',
  'inclusive-kl': 'Inclusive KL',
  blend: 'Blend',
};

function textOf(event: Event): string {
  return (event.target as HTMLInputElement).value;
}

/** A number as people type it, with separators between thousands. Anything else stays text, for the error to quote. */
function numberOf(event: Event): number {
  const text = textOf(event).trim();
  const value = Number(/^\d{1,3}([, ]\d{3})+$/.test(text) ? text.replace(/\D/g, '') : text);
  return (text === '' || Number.isNaN(value) ? text : value) as number;
}

export class LabControls extends LightElement {
  static override properties = { experiment: { attribute: false } };
  declare experiment: Experiment;

  protected override render(): TemplateResult {
    const { K, replicates, seed, estimators } = this.experiment;
    const choices = Object.keys(CATALOGUE).flatMap((id) => {
      const chosen = estimators.filter((choice) => idOf(choice) === id);
      return chosen.length > 0 ? chosen : [id];
    });
    const groups = Object.entries(TARGET_NAMES).map(
      ([target, name]) => html`<fieldset>
        <legend>${name}</legend>
        ${choices.filter((choice) => CATALOGUE[idOf(choice)].target.phi === target).map((choice) => this.estimator(choice))}
      </fieldset>`,
    );
    return html`
      <div class="fields">
        ${this.field('K', 'Samples, K', formatKList(K), (event) => ({ K: parseKList(textOf(event)) }), 'A list such as 1, 5, 50, or 1..1024 for doublings')}
        ${this.field('replicates', 'Replicates', replicates, (event) => ({ replicates: numberOf(event) }))}
        ${this.field('seed', 'Seed', seed, (event) => ({ seed: numberOf(event) }))}
      </div>
      <h2>Estimators, by target</h2>
      <div class="estimators">${groups}</div>
    `;
  }

  private field(
    name: string,
    label: string,
    value: string | number,
    read: (event: Event) => Partial<Experiment>,
    hint = '',
  ): TemplateResult {
    const onChange = (event: Event): void => this.emit<Edit>('edit', () => read(event));
    return html`<label title=${hint}>${label}<input name=${name} .value=${live(String(value))} autocomplete="off" @change=${onChange} /></label>`;
  }

  private estimator(choice: EstimatorChoice): TemplateResult {
    const { estimators } = this.experiment;
    const { summary, citation, options = {} } = CATALOGUE[idOf(choice)];
    const isChosen = estimators.includes(choice);
    const order = Object.keys(CATALOGUE);
    const toggled = isChosen
      ? estimators.filter((other) => other !== choice)
      : [...estimators, choice].sort((a, b) => order.indexOf(idOf(a)) - order.indexOf(idOf(b)));
    const given = typeof choice === 'string' ? { id: choice } : choice;
    const optionFields = Object.entries(isChosen ? options : {}).map(([name, option]) =>
      this.field(name, name, (given[name] as number | undefined) ?? option.default, (event) => ({
        estimators: estimators.map((other) => (other === choice ? { ...given, [name]: numberOf(event) } : other)),
      })),
    );
    return html`<div class="estimator">
      <label title="${summary} (${citation})">
        <input type="checkbox" value=${idOf(choice)} .checked=${live(isChosen)} ?disabled=${toggled.length === 0}
          @change=${() => this.emit<Edit>('edit', () => ({ estimators: toggled }))} />
        ${swatch(penOf(choice, estimators))} ${nameOf(choice)}
      </label>
      ${optionFields}
    </div>`;
  }
}

customElements.define('lab-controls', LabControls);
