import type { PropertyDeclarations, TemplateResult } from 'lit';
import { html } from 'lit';
import type { SummaryOf } from '../../src/experiment/summaries/index.ts';
import type { ExperimentOf, Study } from '../../src/experiment/types.ts';
import type { Panel } from '../../src/figures/chart.ts';
import { panelsOf } from '../../src/figures/panels.ts';
import type { Shared, ViewState } from '../../src/sharing/link.ts';
import { LightElement } from '../components/light-element.ts';
/** Shows one study. What the reader picks in it goes up as a `pick` event, so that a link can hold it. */
export class View<Name extends Study, Picks> extends LightElement {
  static override properties: PropertyDeclarations = {
    experiment: { attribute: false },
    summary: { attribute: false },
    picks: { attribute: false },
    pinned: { attribute: false },
  };

  declare experiment: ExperimentOf<Name>;
  declare summary?: SummaryOf[Name];
  /** These can come from a link, so any may be out of range or of another type. */
  declare picks: Partial<Picks>;
  declare pinned?: Shared;

  /** The last result for this program. A view that is dragged keeps it up, dimmed, while the next is worked out. */
  private kept?: { readonly source: string; readonly summary: SummaryOf[Name] };

  protected get latest(): SummaryOf[Name] | undefined {
    const { source } = this.experiment.model;
    if (this.summary) this.kept = { source, summary: this.summary };
    return this.kept?.source === source ? this.kept.summary : undefined;
  }

  protected panels(summary: SummaryOf[Name] | undefined = this.summary): Panel[] {
    return panelsOf({ experiment: this.experiment, summary, view: this.picks as ViewState, pinned: this.pinned });
  }

  protected pick(picks: Partial<Picks>): void {
    this.dispatchEvent(new CustomEvent('pick', { detail: picks }));
  }

  protected toggle(text: string, isPressed: boolean, picks: Partial<Picks>): TemplateResult {
    return html`<button aria-pressed=${isPressed} value=${text} @click=${() => this.pick(picks)}>${text}</button>`;
  }
}
