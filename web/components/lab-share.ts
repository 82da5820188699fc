import type { TemplateResult } from 'lit';
import { html, nothing } from 'lit';
import { messageOf } from '../../src/errors.ts';
import type { Address } from '../address.ts';
import type { ExportKind } from '../exports.ts';
import type { Session } from '../session.ts';
import { LightElement } from './light-element.ts';

const COPIED_MILLISECONDS = 2_500;

/** The buttons that pin, save and link to what a session shows. */
class LabShare extends LightElement {
  static override properties = { copied: { state: true }, session: { attribute: false, hasChanged: () => true } };

  declare session: Session;
  declare address: Address;
  declare copied?: string;

  protected override render(): TemplateResult {
    const { summary, result, checkpoint, pinned, experiment } = this.session;
    const item = (kind: ExportKind, label: string, isReady: unknown): TemplateResult =>
      html`<button name=${kind} ?disabled=${!isReady} @click=${() => this.save(kind)}>${label}</button>`;
    const canPin = pinned || (summary && !['fit', 'mechanism'].includes(experiment.study));
    return html`
      <button class="pin" aria-pressed=${Boolean(pinned)} ?disabled=${!canPin} title="Keep this result behind the next ones" @click=${() => this.session.togglePin()}>Pin</button>
      <button class="export" popovertarget="exports">Export</button>
      <div id="exports" popover>
        ${item('svg', 'Charts as SVG', summary)} ${item('png', 'Charts as PNG', summary)} ${item('csv', 'Table as CSV', summary)} ${item('json', 'Result as JSON', result)}
        ${experiment.study === 'vae' ? item('safetensors', 'Checkpoint', checkpoint) : nothing}
        <button name="embed" @click=${() => this.copyLink(true)}>Copy a link to embed</button>
      </div>
      <button class="copy" aria-live="polite" @click=${() => this.copyLink(false)}>${this.copied ?? 'Copy link'}</button>`;
  }

  async save(kind: ExportKind): Promise<void> {
    this.querySelector<HTMLElement>(':popover-open')?.hidePopover();
    await (await import('../exports.ts'))
      .save(kind, this.session)
      .catch((error) => this.session.set({ problem: messageOf(error) }));
  }

  private async copyLink(isEmbedded: boolean): Promise<void> {
    this.querySelector<HTMLElement>(':popover-open')?.hidePopover();
    const link = await this.address.write(this.session.shared);
    if (!link) return;
    try {
      await navigator.clipboard.writeText(isEmbedded ? Object.assign(new URL(link), { search: 'embed' }).href : link);
      this.copied = 'Copied';
    } catch {
      this.copied = 'Copy it from the address bar';
    }
    setTimeout(() => {
      this.copied = undefined;
    }, COPIED_MILLISECONDS);
  }
}

customElements.define('lab-share', LabShare);

export type { LabShare };
