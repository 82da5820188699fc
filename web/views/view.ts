import type { PropertyDeclarations, TemplateResult } from 'lit';
import { html } from 'lit';
import type { SummaryOf } from '../../src/experiment/summaries/index.ts';
import type { ExperimentOf, Study } from '../../src/experiment/types.ts';
import { clamp } from '../../src/math/arrays.ts';
import { LightElement } from '../components/light-element.ts';
/** Shows one study. What the reader picks in it goes up as a `pick` event, so that a link can hold it. */
export class View<Name extends Study, Picks> extends LightElement {
  static override properties: PropertyDeclarations = {
    experiment: { attribute: false },
    summary: { attribute: false },
    picks: { attribute: false },
  };

  declare experiment: ExperimentOf<Name>;
  declare summary?: SummaryOf[Name];
  /** These can come from a link, so any may be out of range or of another type. */
  declare picks: Partial<Picks>;

  protected pick(picks: Partial<Picks>): void {
    this.dispatchEvent(new CustomEvent('pick', { detail: picks }));
  }

  protected toggle(text: string, isPressed: boolean, picks: Partial<Picks>): TemplateResult {
    return html`<button aria-pressed=${isPressed} value=${text} @click=${() => this.pick(picks)}>${text}</button>`;
  }
}

/** A pick that is one of the options, or else the first of them. */
export function among<Option>(options: readonly Option[], picked: unknown): Option {
  return options.find((option) => option === picked) ?? options[0];
}

/** A pick as a whole number from 0 to `most`. */
export function upTo(most: number, picked: unknown, otherwise: number): number {
  return clamp(Number.isInteger(picked) ? (picked as number) : otherwise, 0, most);
}
