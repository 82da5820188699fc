import type { TemplateResult } from 'lit';
import { html, nothing } from 'lit';
import { CATALOGUE } from '../../src/estimators/catalogue.ts';
import { upTo } from '../../src/figures/picks.ts';
import { LightElement } from '../components/light-element.ts';
import { STOPS } from './stops.ts';
import '../components/lab-formula.ts';

/** One stop of the tour. It sends up `visit` with the number of another, or with none to leave. */
class LabTour extends LightElement {
  static override properties = { stop: { attribute: false } };

  declare stop: number;

  protected override render(): TemplateResult {
    const n = upTo(STOPS.length - 1, this.stop, 0);
    const { title, text, formulas } = STOPS[n];
    const button = (name: string, label: string, to?: number): TemplateResult =>
      html`<button name=${name} class=${name === 'next' ? 'primary' : ''} @click=${() => this.dispatchEvent(new CustomEvent('visit', { detail: to }))}>${label}</button>`;
    return html`<div class="words"><h2>${n + 1} of ${STOPS.length}. ${title}</h2><p>${text}</p>
        <div class="side">${n > 0 ? button('back', 'Back', n - 1) : nothing} ${n + 1 < STOPS.length ? button('next', `Next: ${STOPS[n + 1].title}`, n + 1) : nothing} ${button('leave', 'Leave the tour')}</div>
      </div>
      <div class="formulas">${formulas.map((id) => html`<span class="note">${CATALOGUE[id].name}</span><lab-formula .record=${CATALOGUE[id]}></lab-formula>`)}</div>`;
  }
}

customElements.define('lab-tour', LabTour);
