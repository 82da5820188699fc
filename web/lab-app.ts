import type { ViewState } from '../src/experiment/link.ts';
import './views/cavi-view.ts';
import { html, nothing, type TemplateResult } from 'lit';
import { literal, html as staticHtml } from 'lit/static-html.js';
import { messageOf } from '../src/errors.ts';
import { createLink } from '../src/experiment/link.ts';
import type { AnyExperiment, Study } from '../src/experiment/types.ts';
import { PRESETS, presetExperiment } from '../src/presets/index.ts';
import { download } from './components/download.ts';
import type { LabEditor } from './editor/lab-editor.ts';
import './components/lab-controls.ts';
import type { Edit } from './components/fields.ts';
import { LightElement } from './components/light-element.ts';
import { progressOf } from './components/progress.ts';
import { Session } from './session.ts';
import { reasonAgainst, STUDY_NAMES } from './studies.ts';
import './views/advise-view.ts';
import './views/fit-view.ts';
import './views/race-view.ts';
import './views/snr-view.ts';

const COPIED_MILLISECONDS = 2_500;
/** The address of the editor's stored draft. */
const DRAFT = '#draft';

const VIEWS = {
  snr: literal`snr-view`,
  train: literal`race-view`,
  fit: literal`fit-view`,
  advise: literal`advise-view`,
  cavi: literal`cavi-view`,
  vae: literal`vae-view`,
};

class LabApp extends LightElement {
  static override properties = { copyLabel: { state: true }, isEditing: { state: true }, linkProblem: { state: true } };
  declare copyLabel?: string;
  declare isEditing?: boolean;
  declare linkProblem?: string;
  private readonly session = new Session(this);

  constructor() {
    super();
    addEventListener('hashchange', () => this.openAddress());
    addEventListener('dragover', (event) => event.preventDefault());
    addEventListener('drop', (event) => this.drop(event));
    this.openAddress();
  }

  protected override render(): TemplateResult {
    const { experiment, preset, status } = this.session;
    const isPresetStudy = preset && presetExperiment(preset.id).study === experiment.study;
    return html`
      <header>
        <h1>Estimator Lab</h1>
        <select name="preset" aria-label="Problem" @change=${this.choosePreset}>
          ${preset ? nothing : html`<option selected disabled>Your own model</option>`}
          ${PRESETS.map(({ id, title }) => html`<option value=${id} .selected=${id === preset?.id}>${title}</option>`)}
        </select>
        <nav aria-label="Study">${this.studyButtons()}</nav>
        <button class="edit" aria-pressed=${Boolean(this.isEditing)} @click=${() => this.setEditing(!this.isEditing)}>Model and data</button>
        <button class="copy" @click=${this.copyLink}>${this.copyLabel ?? 'Copy link'}</button>
      </header>
      <main data-status=${status}>
        <section class="intro">
          ${this.isEditing ? html`<lab-editor .experiment=${experiment} .resumes=${location.hash === DRAFT} @draft=${() => history.replaceState(null, '', DRAFT)} @start=${this.startDraft}></lab-editor>` : nothing}
          ${isPresetStudy ? html`<p>${preset.description}</p>` : nothing} ${progressOf(this.session)}
          ${this.linkProblem ? html`<p class="notice warning">${this.linkProblem} <button class="save" ?disabled=${!this.session.result} @click=${this.saveResult}>Save the result</button></p>` : nothing}
        </section>
        ${this.view()}
        <aside aria-label="Experiment">
          <lab-controls .experiment=${experiment} .unavailable=${this.session.unavailable} @edit=${this.edit}></lab-controls>
          <details><summary>The program</summary><pre tabindex="0">${experiment.model.source}</pre></details>
        </aside>
      </main>
    `;
  }

  private openAddress(): void {
    this.setEditing(location.hash === DRAFT);
    if (location.hash !== DRAFT) this.session.open(location.hash);
  }

  private async setEditing(isEditing: boolean): Promise<void> {
    if (isEditing) await import('./editor/lab-editor.ts');
    this.isEditing = isEditing;
    await this.updateComplete;
  }

  private async drop(event: DragEvent): Promise<void> {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    await this.setEditing(true);
    const editor = this.querySelector('lab-editor') as LabEditor;
    await editor.open();
    await editor.addFiles(files);
  }

  private startDraft({ detail }: CustomEvent<AnyExperiment>): void {
    this.session.start(detail);
    this.writeLink();
  }

  private saveResult(): void {
    download('result.json', 'application/json', JSON.stringify(this.session.result));
  }

  private view(): TemplateResult {
    const { experiment, summary, view } = this.session;
    const tag = VIEWS[experiment.study];
    return staticHtml`<${tag} class="view" .experiment=${experiment} .summary=${summary} .picks=${view} @pick=${this.pick} @edit=${this.edit}></${tag}>`;
  }

  private studyButtons(): TemplateResult[] {
    const { experiment } = this.session;
    return (Object.keys(STUDY_NAMES) as Study[]).map((study) => {
      const reason = reasonAgainst(study, experiment);
      const choose = (): void => {
        this.session.chooseStudy(study);
        this.writeLink();
      };
      return html`<button name=${study} aria-pressed=${study === experiment.study} title=${reason ?? nothing} ?disabled=${reason !== undefined} @click=${choose}>${STUDY_NAMES[study]}</button>`;
    });
  }

  private choosePreset(event: Event): void {
    this.isEditing = false;
    this.session.choosePreset((event.target as HTMLSelectElement).value);
    this.writeLink();
  }

  private pick({ detail }: CustomEvent<ViewState>): void {
    this.session.pick(detail);
    this.writeLink();
  }

  private edit({ detail }: CustomEvent<Edit>): void {
    const before = this.session.experiment;
    this.session.change(detail);

    if (this.session.experiment !== before) this.writeLink();
  }

  /** Keeps the address bar a link to what the page shows, so that a reload loses nothing. */
  private async writeLink(): Promise<string | undefined> {
    const { experiment, summary, preset, view } = this.session;
    try {
      const link = await createLink({ experiment, summary, preset: preset?.id, view }, location.href);
      if (experiment === this.session.experiment && view === this.session.view) history.replaceState(null, '', link);
      this.linkProblem = undefined;
      return link;
    } catch (error) {
      this.linkProblem = messageOf(error);
      // An older link must not stay in the address bar as if it were this experiment's.
      if (location.hash !== DRAFT) history.replaceState(null, '', DRAFT);
      return undefined;
    }
  }

  private async copyLink(): Promise<void> {
    const link = await this.writeLink();
    if (!link) return;
    try {
      await navigator.clipboard.writeText(link);
      this.copyLabel = 'Copied';
    } catch {
      this.copyLabel = 'Copy it from the address bar';
    }
    setTimeout(() => {
      this.copyLabel = undefined;
    }, COPIED_MILLISECONDS);
  }
}

customElements.define('lab-app', LabApp);
