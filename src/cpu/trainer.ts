import { DIAGNOSTICS } from '../engine/layout.ts';
import { ADAM, type LaneStates, stepFactors, type TrainingJob } from '../engine/training.ts';
import { Estimates } from './estimates.ts';

/** The f64 counterpart of shaders/training/adam.wgsl. */
export class Trainer {
  private step = 0;
  private readonly estimates: Estimates;
  private readonly shifts: Float64Array[];
  private readonly means: Float64Array[];
  private readonly squares: Float64Array[];
  private readonly divergedAt: number[];

  constructor(private readonly job: TrainingJob) {
    const { shifts } = job.lanes;
    this.estimates = new Estimates(job);
    this.shifts = shifts.map((own) => own.slice());
    this.means = shifts.map(({ length }) => new Float64Array(length));
    this.squares = shifts.map(({ length }) => new Float64Array(length));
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
    const [shifts, means, squares] = [this.shifts[lane], this.means[lane], this.squares[lane]];
    const [meanFactor, squareFactor] = stepFactors(this.job, this.step);
    for (let n = 0; n < shifts.length; n++) {
      const gradient = this.estimates.output(DIAGNOSTICS.length + n);
      if (Number.isNaN(gradient)) {
        this.divergedAt[lane] = this.step + 1;
        continue;
      }
      means[n] += (1 - ADAM.meanDecay) * (gradient - means[n]);
      squares[n] += (1 - ADAM.squareDecay) * (gradient * gradient - squares[n]);
      const rate = learningRates[lane] * meanFactor * stepScales[n];
      shifts[n] += (rate * means[n]) / (Math.sqrt(squareFactor * squares[n]) + ADAM.epsilon);
    }
  }
}
