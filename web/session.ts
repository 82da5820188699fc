import { messageOf } from '../src/errors.ts';
import type { Unavailable } from '../src/estimators/lineup.ts';
import { withExperiment } from '../src/experiment/remote.ts';
import type { Findings, Result } from '../src/experiment/result.ts';
import { parseExperiment } from '../src/experiment/schema.ts';
import { type AnySummary, formatOf } from '../src/experiment/summaries/index.ts';
import type { AnyExperiment, Study } from '../src/experiment/types.ts';
import { sum } from '../src/math/arrays.ts';
import { changedFields, hasProblemOf, PRESETS, presetById, presetExperiment } from '../src/presets/index.ts';
import type { Preset } from '../src/presets/preset.ts';
import type { Shared, ViewState } from '../src/sharing/link.ts';
import { openLink } from '../src/sharing/link.ts';
import type { Changes } from './components/fields.ts';
import { asStudy } from './conversion.ts';
import type { Reply, Request } from './worker/protocol.ts';

export type Status = 'ready' | 'running' | 'finished' | 'stopped' | 'failed' | 'reported';

/** What a link may change in a preset and still start by itself, if it asks for no more samples. */
const HARMLESS_CHANGES: readonly string[] = ['seed', 'estimators', 'K', 'replicates', 'samples'];

function isQuick(experiment: AnyExperiment, preset: Preset): boolean {
  const samples = (of: AnyExperiment): number =>
    'K' in of ? sum(of.K) * (of.study === 'snr' ? of.replicates : of.estimators.length) : 0;
  return (
    experiment.study !== 'vae' &&
    changedFields(preset, experiment).every((name) => HARMLESS_CHANGES.includes(name)) &&
    samples(experiment) <= samples(presetExperiment(preset.id))
  );
}

function unavailableIn(summary?: AnySummary): readonly Unavailable[] | undefined {
  return summary && 'unavailable' in summary ? summary.unavailable : undefined;
}

/** The experiment on the page and what is known about it. The summary is always of that experiment. */
export class Session {
  experiment: AnyExperiment = presetExperiment(PRESETS[0].id);
  preset?: Preset = PRESETS[0];
  summary?: AnySummary;
  view: ViewState = {};
  pinned?: Shared;
  /** For an auto-encoder: the user's own, and the latest checkpoint. */
  files: NonNullable<Request['files']> = {};
  checkpoint?: Uint8Array<ArrayBuffer>;
  status: Status = 'ready';
  /** The share of the work that is done. */
  progress = 0;
  /** Outlives a summary, because it depends only on the program. */
  unavailable: readonly Unavailable[] = [];
  seconds?: number;
  problem?: string;
  lacksWebGpu = false;
  /** Set when a reported result has been rerun. */
  reproduced?: boolean;
  private reported?: AnySummary;
  /** The other studies of this problem, as they were left. */
  private readonly setAside = new Map<
    Study,
    Pick<Session, 'experiment' | 'summary' | 'status' | 'progress' | 'seconds'>
  >();
  /** Replies to any earlier request are stale. */
  private requestId = 0;
  private readonly worker = new Worker(new URL('./worker/worker.ts', import.meta.url), { type: 'module' });

  constructor(private readonly onChange: () => void) {
    this.worker.addEventListener('message', ({ data }: MessageEvent<Reply>) => this.receive(data));
    this.worker.addEventListener('error', () =>
      this.set({ status: 'failed', problem: 'The worker could not start. Reload the page.' }),
    );
  }

  /** The whole result, if this page made it. A link has only a summary. */
  get result(): Result<Study> | undefined {
    const { summary, experiment } = this;
    return summary && 'timing' in summary ? withExperiment(summary as Findings, experiment) : undefined;
  }

  /** Opens the link in a fragment, or runs the first preset if it is empty. */
  async open(fragment: string): Promise<void> {
    if (fragment.length <= 1) return this.choosePreset(PRESETS[0].id);
    this.stop();
    const id = this.requestId;
    try {
      const shared = await openLink(fragment);
      if (id === this.requestId) this.load(shared);
    } catch (error) {
      if (id === this.requestId) this.set({ status: 'failed', summary: undefined, problem: messageOf(error) });
    }
  }

  /** Shows a link or a file. It starts by itself only if it is a preset with no more work than the preset's own. */
  load({ experiment, summary, preset: id, view = {}, pinned }: Shared): void {
    const preset = id === undefined ? undefined : presetById(id);
    this.stop();
    // A preset's name and description are shown only over its own program and data.
    this.show(experiment, preset && hasProblemOf(preset, experiment) ? preset : undefined, summary);
    this.setAside.clear();
    this.set({ view, pinned, unavailable: unavailableIn(summary) ?? [], files: { images: this.files.images } });
    if (!summary && preset && isQuick(experiment, preset)) this.run();
  }

  /** What a link to the page as it stands would hold. */
  get shared(): Shared {
    const { experiment, summary, preset, view, pinned } = this;
    return { experiment, summary, preset: preset?.id, view, pinned };
  }

  togglePin(): void {
    this.set({ pinned: this.pinned ? undefined : { ...this.shared, view: undefined } });
  }

  /** Trains the auto-encoder with these files in place of any before. */
  attach(files: Session['files']): void {
    if (this.experiment.study !== 'vae') this.show(presetExperiment('vae'), presetById('vae'));
    this.files = { ...this.files, ...files };
    if (files.images) this.preset = undefined;
    this.change(() => (files.images ? { images: files.images.name } : {}));
  }

  choosePreset(id: string): void {
    this.start(presetExperiment(id), presetById(id));
  }

  /** Runs an experiment on a new problem. */
  start(experiment: AnyExperiment, preset?: Preset, view: ViewState = {}): void {
    this.view = view;
    this.files = { images: this.files.images };
    this.unavailable = [];
    this.setAside.clear();
    this.show(experiment, preset);
    this.run();
  }

  chooseStudy(study: Study): void {
    if (study === this.experiment.study) return;
    this.stop();
    const { experiment, summary, status, progress, seconds } = this;
    this.setAside.set(experiment.study, { experiment, summary, status, progress, seconds });
    this.view = {};
    const earlier = this.setAside.get(study);
    this.show(
      earlier?.experiment ?? asStudy(study, experiment),
      this.preset,
      earlier?.status === 'reported' ? earlier.summary : undefined,
    );
    if (earlier?.summary) this.set(earlier);
    else this.run();
  }

  pick(picks: ViewState): void {
    this.set({ view: { ...this.view, ...picks } });
  }

  close(): void {
    this.worker.terminate();
  }

  /** Reruns with some fields changed. If they are not valid, it says why and keeps what it had. */
  change(changes: () => Changes): void {
    try {
      this.show(parseExperiment({ ...this.experiment, ...changes() } as unknown), this.preset);
      this.run();
    } catch (error) {
      this.set({ problem: messageOf(error) });
    }
  }

  run(): void {
    this.send(this.experiment);
    this.set({
      status: 'running',
      progress: 0,
      summary: undefined,
      problem: undefined,
      reproduced: undefined,
      seconds: undefined,
    });
  }

  stop(): void {
    this.send();
    if (this.status === 'running') this.set({ status: 'stopped' });
  }

  private show(experiment: AnyExperiment, preset?: Preset, summary?: AnySummary): void {
    this.reported = summary;
    this.set({
      experiment,
      preset,
      summary,
      checkpoint: undefined,
      status: summary ? 'reported' : 'ready',
      progress: summary ? 1 : 0,
      problem: undefined,
      reproduced: undefined,
    });
  }

  private send(experiment?: AnyExperiment): void {
    this.worker.postMessage({
      id: ++this.requestId,
      experiment,
      files: experiment?.study === 'vae' ? this.files : undefined,
    } satisfies Request);
  }

  private receive(reply: Reply): void {
    if (reply.id !== this.requestId) return;
    if ('checkpoint' in reply) {
      this.set({ checkpoint: reply.checkpoint });
      return;
    }
    if ('failure' in reply) {
      this.set({ status: 'failed', problem: reply.failure.message });
      return;
    }
    const summary = reply.findings;
    this.lacksWebGpu = !reply.hasDevice;
    const { progress } = summary;
    const unavailable = unavailableIn(summary) ?? this.unavailable;
    const isFinal = progress === 1;
    // A new array would make the controls render, and lose what is being typed in them.
    if (JSON.stringify(unavailable) !== JSON.stringify(this.unavailable)) this.unavailable = unavailable;
    const reproduced =
      this.reported && isFinal ? formatOf(this.experiment).reproduces(summary, this.reported) : undefined;
    this.set({
      summary,
      progress,
      status: isFinal ? 'finished' : 'running',
      seconds: summary.timing.seconds,
      reproduced,
    });
  }

  set(changes: Partial<Session>): void {
    Object.assign(this, changes);
    this.onChange();
  }
}
