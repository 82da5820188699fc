import { DIAGNOSTICS } from '../engine/layout.ts';
import { type LaneStates, stepFactors, type TrainingJob } from '../engine/training.ts';
import { adamStep } from './adam.ts';
import { Estimates } from './estimates.ts';

/** Takes the steps of a job's lanes. */
export class Trainer {
  private step = 0;
  private readonly estimates: Estimates;
  private readonly shifts: Float64Array[];
  private readonly runningMeans: Float64Array[];
  private readonly divergedAt: number[];

  constructor(private readonly job: TrainingJob) {
    const { shifts } = job.lanes;
    this.estimates = new Estimates(job);
    this.shifts = shifts.map((own) => own.slice());
    this.runningMeans = shifts.map(({ length }) => new Float64Array(2 * length));
    this.divergedAt = shifts.map(() => 0);
  }

  /** Pauses after each step, and often within a long one. */
  *runTo(checkpoint: number): Generator<void> {
    for (; this.step < checkpoint; this.step++) {
      const lanes = { ...this.job.lanes, shifts: this.shifts, step: this.step };
      for (const lane of this.shifts.keys()) {
        if (this.divergedAt[lane] > 0) continue;
        yield* this.estimates.run(lane, lanes);
        this.update(lane);
      }
      yield;
    }
  }

  states(): LaneStates {
    return {
      shifts: this.shifts.map((own) => own.slice()),
      divergedAt: [...this.divergedAt],
      fault: this.estimates.fault,
    };
  }

  private update(lane: number): void {
    const { stepScales, learningRates } = this.job;
    const gradient = this.shifts[lane].map((_, n) => this.estimates.output(DIAGNOSTICS.length + n));
    const isSound = adamStep(
      this.shifts[lane],
      this.runningMeans[lane],
      gradient,
      stepFactors(this.step, this.job),
      (n) => learningRates[lane] * stepScales[n],
    );
    if (!isSound) this.divergedAt[lane] = this.step + 1;
  }
}
