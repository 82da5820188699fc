import type { TemplateResult } from 'lit';
import { html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import { html as staticHtml } from 'lit/static-html.js';
import { messageOf } from '../src/errors.ts';
import { parseExperiment } from '../src/experiment/schema.ts';
import type { AnyExperiment, Study } from '../src/experiment/types.ts';
import { PRESETS, presetById, presetExperiment, studyOf } from '../src/presets/index.ts';
import type { ViewState } from '../src/sharing/link.ts';
import { Address, DRAFT } from './address.ts';
import type { Edit } from './components/fields.ts';
import { filePicker } from './components/file-picker.ts';
import { LightElement } from './components/light-element.ts';
import { progressOf } from './components/progress.ts';
import { canBecome } from './conversion.ts';
import { Session } from './session.ts';
import { STUDY_VIEWS } from './studies.ts';
import './components/lab-controls.ts';
import './components/lab-share.ts';
import type { LabShare } from './components/lab-share.ts';
import type { LabEditor } from './editor/lab-editor.ts';

/** For slides and course pages: the view alone. */
const IS_EMBEDDED = new URLSearchParams(location.search).has('embed');

class LabApp extends LightElement {
  static override properties = { isEditing: { state: true } };

  declare isEditing?: boolean;

  private readonly session = new Session(() => {
    this.address.follow();
    this.requestUpdate();
  });
  private readonly address: Address = new Address(this.session, () => this.requestUpdate());

  constructor() {
    super();
    addEventListener('hashchange', () => this.openAddress());
    addEventListener('dragover', (event) => event.preventDefault());
    addEventListener('drop', (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.openFiles([...event.dataTransfer.files]);
    });
    this.openAddress();
  }

  protected override render(): TemplateResult {
    const { experiment, status, unavailable } = this.session;
    return html`
      ${IS_EMBEDDED ? nothing : this.header()}
      <main data-status=${status} class=${IS_EMBEDDED ? 'embedded' : nothing}>
        <section class="intro">${this.editor()} ${this.introduction()} ${progressOf(this.session)} ${this.notices()}</section>
        ${this.view()}
        ${
          IS_EMBEDDED
            ? html`<a class="note" href=${location.pathname + location.hash} target="_blank">Open this in Estimator Lab</a>`
            : html`<aside aria-label="Experiment">
          <lab-controls .experiment=${experiment} .unavailable=${unavailable} @edit=${this.edit}></lab-controls>
          ${filePicker('Drop a result, a model or data', 'choose a file', (files) => this.openFiles(files))}
        </aside>`
        }
      </main>`;
  }

  private header(): TemplateResult {
    const { experiment, preset, view } = this.session;
    const choosePreset = ({ target }: Event): void =>
      this.change(() => this.session.choosePreset((target as HTMLSelectElement).value));
    const tabs = (Object.keys(STUDY_VIEWS) as Study[])
      .filter((study) => canBecome(study, experiment))
      .map(
        (study) =>
          html`<button name=${study} aria-pressed=${study === experiment.study} @click=${() => this.change(() => this.session.chooseStudy(study))}>${STUDY_VIEWS[study].name}</button>`,
      );
    return html`<header>
      <h1>Estimator Lab</h1>
      <select name="preset" aria-label="Problem" @change=${choosePreset}>
        ${preset ? nothing : html`<option .selected=${live(true)} disabled>Your own problem</option>`}
        ${PRESETS.map(({ id, title }) => html`<option value=${id} .selected=${live(id === preset?.id)}>${title}</option>`)}
      </select>
      <button class="edit" aria-pressed=${Boolean(this.isEditing)} @click=${() => this.setEditing(!this.isEditing)}>Model and data</button>
      <button class="tour" aria-pressed=${view.tour !== undefined} @click=${() => this.visit(view.tour === undefined ? 0 : undefined)}>Take the tour</button>
      <lab-share .session=${this.session} .address=${this.address}></lab-share>
      <nav aria-label="Study">${tabs}</nav>
    </header>`;
  }

  private editor(): TemplateResult | typeof nothing {
    if (!this.isEditing) return nothing;
    const noteDraft = (): void => {
      this.address.forget();
      history.replaceState(null, '', DRAFT);
    };
    const start = ({ detail }: CustomEvent<AnyExperiment>): void => {
      this.address.noteChange();
      this.session.start(detail);
    };
    return html`<lab-editor .experiment=${this.session.experiment} .resumes=${location.hash === DRAFT} @draft=${noteDraft} @start=${start}></lab-editor>`;
  }

  private introduction(): TemplateResult | typeof nothing {
    const { experiment, preset, view } = this.session;
    if (view.tour === undefined)
      return preset && studyOf(preset) === experiment.study && !IS_EMBEDDED
        ? html`<p class="description">${preset.description}</p>`
        : nothing;
    import('./tour/lab-tour.ts');
    return html`<lab-tour .stop=${view.tour} @visit=${({ detail }: CustomEvent<number | null>) => this.visit(detail ?? undefined)}></lab-tour>`;
  }

  private notices(): TemplateResult {
    const {
      session,
      address: { problem },
    } = this;
    const { resume } = session.files;
    return html`${problem ? html`<p class="notice warning">${problem} <button class="save" ?disabled=${!session.result} @click=${() => this.querySelector<LabShare>('lab-share')?.save('json')}>Save the result</button></p>` : nothing}
      ${resume ? html`<p class="notice">This goes on from ${resume.name}. <button @click=${() => session.attach({ resume: undefined })}>Start afresh</button></p>` : nothing}`;
  }

  private view(): TemplateResult {
    const { experiment, summary, view, pinned } = this.session;
    const { tag, load } = STUDY_VIEWS[experiment.study];
    const pick = ({ detail }: CustomEvent<ViewState>): void => this.session.pick(detail);
    load();
    return staticHtml`<${tag} class="view" .experiment=${experiment} .summary=${summary} .picks=${view} .pinned=${pinned} @pick=${pick} @edit=${this.edit}></${tag}>`;
  }

  private openAddress(): void {
    this.address.forget();
    this.setEditing(location.hash === DRAFT);
    if (location.hash !== DRAFT) this.session.open(location.hash);
  }

  /** Moves to another problem or study, which the Back button can undo. */
  private change(move: () => void): void {
    this.isEditing = false;
    this.address.noteChange(true);
    move();
  }

  private edit({ detail }: CustomEvent<Edit>): void {
    this.address.noteChange();
    this.session.change(detail);
  }

  private async visit(stop?: number): Promise<void> {
    if (stop === undefined) return this.session.pick({ tour: undefined });
    const { preset, changes, view } = (await import('./tour/stops.ts')).STOPS[stop];
    this.change(() =>
      this.session.start(parseExperiment({ ...presetExperiment(preset), ...changes } as unknown), presetById(preset), {
        ...view,
        tour: stop,
      }),
    );
  }

  private async setEditing(isEditing: boolean): Promise<void> {
    if (isEditing) await import('./editor/lab-editor.ts');
    this.isEditing = isEditing;
    await this.updateComplete;
  }

  private async openFiles(files: readonly File[]): Promise<void> {
    const { openFile } = await import('./files.ts');
    try {
      for (const file of files) {
        if (await openFile(file, this.session, Boolean(this.isEditing))) continue;
        await this.setEditing(true);
        const editor = this.querySelector('lab-editor') as LabEditor;
        await editor.open();
        await editor.addFiles([file]);
      }
    } catch (error) {
      this.session.set({ problem: messageOf(error) });
    }
  }
}

customElements.define('lab-app', LabApp);
