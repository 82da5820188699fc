import type { Backend, PointRunner, Progress } from '../engine/backend.ts';
import type { DenseJob, DenseRunner } from '../engine/dense/runner.ts';
import type { PointJob } from '../engine/density.ts';
import type { Job } from '../engine/job.ts';
import type { LaneStates, TrainingJob } from '../engine/training.ts';
import type { Connection } from './connection.ts';
import { measure } from './measure.ts';
import { describeAdapter, isSoftware, type Profile, profileFor } from './profile.ts';
import type { Pace } from './submitter.ts';
import { train } from './train.ts';
import { Workspace } from './workspace.ts';

export interface WebGpuOptions {
  /** How long one submit should take. It cannot change a result. The default is 100. */
  readonly submitMilliseconds?: number;
  /** By default, chosen from the adapter. */
  readonly profile?: Profile;
}

export class WebGpuBackend implements Backend {
  readonly name = 'webgpu';
  readonly adapter: string;
  readonly software: boolean;
  private readonly profile: Profile;
  private readonly submitMilliseconds: number;

  constructor(
    private readonly connection: Connection,
    options: WebGpuOptions = {},
  ) {
    const { device } = connection;
    this.adapter = describeAdapter(device.adapterInfo);
    this.software = isSoftware(device.adapterInfo);
    this.profile = profileFor(device, options.profile);
    this.submitMilliseconds = options.submitMilliseconds ?? 100;
  }

  measure(job: Job, signal?: AbortSignal): AsyncIterable<Progress> {
    return this.inWorkspace(signal, (workspace) => measure(job, workspace, this.paceFor(signal)));
  }

  train(job: TrainingJob, signal?: AbortSignal): AsyncGenerator<LaneStates, void> {
    return this.inWorkspace(signal, (workspace) => train(job, workspace, this.paceFor(signal)));
  }

  openPoints(job: PointJob, signal?: AbortSignal): Promise<PointRunner> {
    return this.open(signal, async (workspace) =>
      (await import('./points.ts')).openPoints(job, workspace, this.paceFor(signal)),
    );
  }

  openDense(job: DenseJob, signal?: AbortSignal): Promise<DenseRunner> {
    return this.open(signal, async (workspace) =>
      (await import('./dense.ts')).GpuDenseRunner.open(job, workspace, this.paceFor(signal)),
    );
  }

  /** What is opened then owns its workspace. */
  private async open<Opened>(
    signal: AbortSignal | undefined,
    make: (workspace: Workspace) => Promise<Opened>,
  ): Promise<Opened> {
    const workspace = new Workspace(this.connection, signal);
    try {
      return await make(workspace);
    } catch (error) {
      workspace.destroy();
      throw error;
    }
  }

  private paceFor(signal?: AbortSignal): Pace {
    return { profile: this.profile, submitMilliseconds: this.submitMilliseconds, signal };
  }

  private async *inWorkspace<Step>(
    signal: AbortSignal | undefined,
    work: (workspace: Workspace) => AsyncIterable<Step>,
  ): AsyncGenerator<Step, void> {
    const workspace = new Workspace(this.connection, signal);
    try {
      yield* work(workspace);
    } finally {
      workspace.destroy();
    }
  }
}
