import type { TemplateResult } from 'lit';
import { html, nothing } from 'lit';
import type { FileField } from '../../src/data/read.ts';
import { FILE_FIELDS } from '../../src/data/read.ts';
import { CATALOGUE } from '../../src/estimators/catalogue.ts';
import type { AnyExperiment } from '../../src/experiment/types.ts';
import { formatCount } from '../../src/limits.ts';
import { groupBy } from '../../src/math/arrays.ts';
import { select } from '../components/fields.ts';
import { filePicker } from '../components/file-picker.ts';
import { LightElement } from '../components/light-element.ts';
import type { Verdict } from './checker.ts';
import { Code } from './code.ts';
import type { Draft } from './draft.ts';
import { storeDraft, storedDraft } from './draft.ts';

const TYPING_MILLISECONDS = 250;

/** Edits a program and its files. It sends up `draft` at each change, and `start` with the experiment to run. */
class LabEditor extends LightElement {
  static override properties = {
    draft: { state: true },
    verdict: { state: true },
    earlier: { state: true },
    isUnsaved: { state: true },
  };

  /** What to start from, unless the stored draft is to be resumed. */
  declare experiment: AnyExperiment;
  declare resumes: boolean;
  declare draft?: Draft;
  /** Always of the current draft. */
  declare verdict?: Verdict;
  declare earlier?: Draft;
  declare isUnsaved?: boolean;

  private code?: Code;
  private checker?: Worker;
  private isChecking = false;
  private timer?: ReturnType<typeof setTimeout>;

  /** Takes a program, data or values. */
  async addFiles(files: readonly File[]): Promise<void> {
    for (const file of files) {
      const { name } = file;
      const text = await file.text();
      const others = this.draft?.files.filter((own) => own.name !== name) ?? [];
      if (/\.stan$/i.test(name)) this.code?.replace(text);
      else this.change({ files: [...others, { name, text, field: 'data' }] });
    }
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearTimeout(this.timer);
    this.checker?.terminate();
    this.code?.destroy();
  }

  /** Resolves once the editor can take files. */
  async open(): Promise<void> {
    const [stored] = await Promise.all([storedDraft(), this.updateComplete]);
    if (this.draft) return;
    this.draft = (this.resumes && stored) || { base: this.experiment, source: this.experiment.model.source, files: [] };
    this.earlier = stored?.source === this.draft.source ? undefined : stored;
    this.code = new Code(this.querySelector('.code') as HTMLElement, this.draft.source, (source) =>
      this.change({ source }),
    );
    this.checkSoon(0);
  }

  protected override firstUpdated(): void {
    this.open();
  }

  protected override render(): TemplateResult {
    const { verdict, earlier } = this;
    const ready = verdict && 'checked' in verdict && verdict.checked.needs.length === 0 ? verdict : undefined;
    const start = (): boolean => this.dispatchEvent(new CustomEvent('start', { detail: ready?.experiment }));
    return html`<div class="code"></div>
      <div class="findings">
        ${filePicker('Drop a .stan, CSV, TSV or JSON file anywhere', 'choose one', (files) => this.addFiles(files))}
        ${this.fileList()}
        <div role="status">${this.findings()}</div>
        ${this.isUnsaved ? html`<p class="notice warning">This browser would not store the draft, so a reload will lose it.</p>` : nothing}
        <div class="side">
          <button class="start primary" ?disabled=${!ready} @click=${start}>Run this model</button>
          ${earlier ? html`<button class="restore" @click=${() => this.restore(earlier)}>Restore your last draft</button>` : nothing}
        </div>
      </div>
      ${ready?.checked.wgsl ? html`<details class="wgsl"><summary>The generated WGSL</summary><pre tabindex="0">${ready.checked.wgsl}</pre></details>` : nothing}`;
  }

  private fileList(): TemplateResult[] {
    const files = this.draft?.files ?? [];
    const fields = FILE_FIELDS.map((field) => [field, `as ${field}`] as const);
    return files.map(
      (file, n) => html`<div class="side file"><b>${file.name}</b>
        ${select('field', `Use of ${file.name}`, fields, file.field, (field) => this.change({ files: files.with(n, { ...file, field: field as FileField }) }))}
        <button @click=${() => this.change({ files: files.toSpliced(n, 1) })}>Remove</button></div>`,
    );
  }

  private findings(): TemplateResult {
    const { verdict } = this;
    if (!verdict) return html`<p class="note">Checking…</p>`;
    if ('problem' in verdict) return html`<p class="notice problem">${verdict.problem}</p>`;
    const { needs, latents, estimators, unavailable, warnings } = verdict.checked;
    if (latents === null)
      return html`<p class="notice warning">The program is sound so far. It needs data for ${needs.join(', ')}.</p>`;
    const sizes = Object.entries(verdict.experiment.data)
      .filter(([, value]) => Number.isInteger(value))
      .map(([name, value]) => `, ${name} = ${value}`);
    return html`<p><b>It compiles:</b> ${formatCount(latents)} ${latents === 1 ? 'latent' : 'latents'}${sizes}.</p>
      <p class="applies"><b>These apply:</b> ${estimators.map((id) => CATALOGUE[id].name).join(', ')}.</p>
      ${groupBy(unavailable, ({ reason }) => reason).map((group) => html`<p class="note">Not ${group.map(({ estimator }) => CATALOGUE[estimator].name).join(', ')}: ${group[0].reason}</p>`)}
      ${warnings.map((warning) => html`<p class="notice warning">${warning}</p>`)}`;
  }

  private restore(draft: Draft): void {
    this.code?.replace(draft.source);
    this.change(draft);
    this.earlier = undefined;
  }

  private async change(changes: Partial<Draft>): Promise<void> {
    this.draft = { ...(this.draft as Draft), ...changes };
    this.checkSoon(TYPING_MILLISECONDS);
    this.dispatchEvent(new Event('draft'));
    this.isUnsaved = !(await storeDraft(this.draft));
  }

  private checkSoon(delay: number): void {
    this.verdict = undefined;
    clearTimeout(this.timer);
    // A check of an older draft could take seconds, and its answer would be stale.
    if (this.isChecking) this.checker?.terminate();
    if (this.isChecking || !this.checker) this.checker = this.startChecker();
    this.isChecking = false;
    this.timer = setTimeout(() => {
      this.isChecking = true;
      this.checker?.postMessage(this.draft);
    }, delay);
  }

  private startChecker(): Worker {
    const worker = new Worker(new URL('./checker.ts', import.meta.url), { type: 'module' });
    worker.addEventListener('message', ({ data }: MessageEvent<Verdict>) => {
      if (worker !== this.checker) return;
      this.isChecking = false;
      this.verdict = data;
      this.code?.underline('problem' in data ? data.problem : '', 'problem' in data ? data.place : undefined);
    });
    return worker;
  }
}

customElements.define('lab-editor', LabEditor);

export type { LabEditor };
