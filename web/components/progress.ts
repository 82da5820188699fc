import { html, nothing, type TemplateResult } from 'lit';
import { formatEnvironment } from '../../src/experiment/format.ts';
import { formatCount } from '../../src/limits.ts';
import type { Session } from '../session.ts';

/** How much is done, alone and as a share of the whole, in the study's own units if it has any. */
function amountOf({ experiment, summary, progress }: Session): { done: string; share: string } {
  const counted = (done: number, all: number, unit: string): { done: string; share: string } => ({
    done: `${formatCount(done)} ${unit}`,
    share: `${formatCount(done)} of ${formatCount(all)} ${unit}`,
  });
  if (experiment.study === 'snr' && !(experiment.at && progress < 1))
    return counted(summary && 'replicates' in summary ? summary.replicates : 0, experiment.replicates, 'replicates');
  if (experiment.study === 'train' || experiment.study === 'vae')
    return counted(
      summary && ('examplesRead' in summary || 'images' in summary) ? summary.steps : 0,
      experiment.steps,
      'steps',
    );
  return { done: '', share: `${Math.floor(100 * progress)}%` };
}

function statusText(session: Session): string {
  const { status, summary, experiment, seconds, reproduced } = session;
  const { done, share } = amountOf(session);
  const verdict = reproduced ? ' It reproduces the link’s result.' : ' It differs from the link’s result.';
  return {
    ready: 'Press Run to start this experiment.',
    running: summary ? `${'axis' in experiment && experiment.axis ? 'At least ' : ''}${share}` : 'Compiling…',
    finished: `${done || 'Done'} in ${seconds?.toFixed(1)} s.${reproduced === undefined ? '' : verdict}`,
    stopped: `Stopped at ${share}.`,
    failed: 'Mend the fault below, or choose another problem.',
    reported: `As reported in the link${done && `, from ${done}`}. Rerun to check it.`,
  }[status];
}

/** The button that runs or stops a session, how far it has got, and anything that has gone wrong. */
export function progressOf(session: Session): TemplateResult {
  const { status, summary, problem } = session;
  const button =
    status === 'running'
      ? html`<button class="action" @click=${() => session.stop()}>Stop</button>`
      : html`<button class="action primary" @click=${() => session.run()}>${summary ? 'Rerun' : 'Run'}</button>`;
  const isFallback = summary && session.lacksWebGpu && status !== 'reported';
  return html`<div class="progress">
      ${button}
      <progress aria-label="Progress" value=${session.progress}></progress>
      <span class="status" role=${status === 'running' ? nothing : 'status'}>${statusText(session)}</span>
      <span class="adapter">${summary ? formatEnvironment(summary.environment) : nothing}${isFallback ? ', as this browser has no WebGPU' : nothing}</span>
    </div>
    ${isFallback ? html`<p class="note">Everything works without WebGPU, only more slowly. A current Chrome or Edge has it, over HTTPS.</p>` : nothing}
    ${problem ? html`<p class="notice problem" role="alert">${problem}</p>` : nothing}
    ${summary?.warnings.map((warning) => html`<p class="notice warning">${warning}</p>`)}`;
}
