import { html, nothing, type TemplateResult } from 'lit';
import { messageOf } from '../src/errors.ts';
import { formatEnvironment } from '../src/experiment/format.ts';
import { createLink } from '../src/experiment/link.ts';
import { formatCount } from '../src/limits.ts';
import { PRESETS } from '../src/presets/index.ts';
import './components/lab-controls.ts';
import type { Edit } from './components/fields.ts';
import { LightElement } from './components/light-element.ts';
import { Session } from './session.ts';
import './views/snr-view.ts';

const COPIED_MILLISECONDS = 2_500;

class LabApp extends LightElement {
  static override properties = { copyLabel: { state: true } };
  declare copyLabel?: string;
  private readonly session = new Session(this);

  constructor() {
    super();
    addEventListener('hashchange', () => this.session.open(location.hash));
    this.session.open(location.hash);
  }

  protected override render(): TemplateResult {
    const { experiment, summary, preset, problem, status } = this.session;
    return html`
      <header>
        <h1>Estimator Lab</h1>
        <select name="preset" aria-label="Problem" @change=${this.choosePreset}>
          ${preset ? nothing : html`<option selected disabled>A shared model</option>`}
          ${PRESETS.map(({ id, title }) => html`<option value=${id} .selected=${id === preset?.id}>${title}</option>`)}
        </select>
        <button class="copy" @click=${this.copyLink}>${this.copyLabel ?? 'Copy link'}</button>
      </header>
      <main data-status=${status}>
        <section class="intro">
          ${preset ? html`<p>${preset.description}</p>` : nothing} ${this.progress()}
          ${problem ? html`<p class="notice problem" role="alert">${problem}</p>` : nothing}
          ${summary?.warnings.map((warning) => html`<p class="notice warning">${warning}</p>`)}
        </section>
        <snr-view .experiment=${experiment} .summary=${summary}></snr-view>
        <aside aria-label="Experiment">
          <lab-controls .experiment=${experiment} .unavailable=${this.session.unavailable} @edit=${this.edit}></lab-controls>
          <details><summary>The program</summary><pre tabindex="0">${experiment.model.source}</pre></details>
        </aside>
      </main>
    `;
  }

  private progress(): TemplateResult {
    const { session } = this;
    const { status, summary } = session;
    const button =
      status === 'running'
        ? html`<button class="action" @click=${() => session.stop()}>Stop</button>`
        : html`<button class="action primary" @click=${() => session.run()}>${summary ? 'Rerun' : 'Run'}</button>`;
    const isFallback = summary && session.lacksWebGpu && status !== 'reported';
    return html`<div class="progress">
      ${button}
      <progress aria-label="Progress" value=${session.progress}></progress>
      <span class="status" role=${status === 'running' ? nothing : 'status'}>${this.statusText()}</span>
      <span class="adapter">${summary ? formatEnvironment(summary.environment) : nothing}${isFallback ? ', as this browser has no WebGPU' : nothing}</span>
    </div>`;
  }

  private statusText(): string {
    const { status, summary, experiment, seconds, reproduced } = this.session;
    const done = formatCount(summary?.replicates ?? 0);
    const share = `${done} of ${formatCount(experiment.replicates)} replicates`;
    const verdict = reproduced ? ' It reproduces the link’s result.' : ' It differs from the link’s result.';
    return {
      ready: 'Press Run to measure this experiment.',
      running: summary ? `${experiment.axis ? 'At least ' : ''}${share}` : 'Compiling…',
      finished: `${done} replicates in ${seconds?.toFixed(1)} s.${reproduced === undefined ? '' : verdict}`,
      stopped: `Stopped at ${share}.`,
      failed: 'Nothing is running.',
      reported: `As reported in the link, from ${done} replicates. Rerun to check it.`,
    }[status];
  }

  private choosePreset(event: Event): void {
    this.session.choosePreset((event.target as HTMLSelectElement).value);
    this.writeLink();
  }

  private edit({ detail }: CustomEvent<Edit>): void {
    const before = this.session.experiment;
    this.session.change(detail);

    if (this.session.experiment !== before) this.writeLink();
  }

  /** Keeps the address bar a link to what the page shows, so that a reload loses nothing. */
  private async writeLink(): Promise<string | undefined> {
    const { experiment, summary, preset } = this.session;
    try {
      const link = await createLink({ experiment, summary, preset: preset?.id }, location.href);
      if (experiment === this.session.experiment) history.replaceState(null, '', link);
      return link;
    } catch (error) {
      this.session.report(messageOf(error));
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
