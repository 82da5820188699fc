import { CpuBackend } from '../../cpu/backend.ts';
import { isSound, type PointRunner } from '../../engine/backend.ts';
import type { Density, PointJob } from '../../engine/density.ts';
import { POINT_FIELDS } from '../../engine/joint.ts';
import type { Prepared } from '../../engine/prepare.ts';
import { work as workOf } from '../../ir/schedule.ts';
import type { Work } from '../study.ts';

export interface Survey {
  /** -∞ where a point is outside the model's domain, or its numbers are not finite. */
  readonly logDensities: Float64Array;
  gradient(point: number): Float64Array;
  /** What was wrong with the first such point. */
  readonly fault?: string;
  /** The largest rounding error found in a few of the highest log densities, in nats. */
  readonly rounding: number;
}

/** Points this far below the highest, in nats, have too little weight for their rounding to matter. */
const NEGLIGIBLE_DEPTH = 10;
const SPOT_CHECKS = 4;

/** Finds the log density, and perhaps its gradient, at many points around a centre. */
export class Surveyor {
  private constructor(
    private readonly density: Density,
    private readonly job: PointJob,
    private readonly runner: PointRunner,
    private readonly exact: PointRunner,
    private readonly work: Work,
  ) {}

  static async use<Found>(
    density: Density,
    hasGradient: boolean,
    work: Work,
    task: (surveyor: Surveyor) => Promise<Found>,
  ): Promise<Found> {
    const job = density.job(hasGradient);
    const runner = await work.backend.openPoints(job, work.signal);
    try {
      return await task(
        new Surveyor(
          density,
          job,
          runner,
          work.backend.name === 'cpu' ? runner : await new CpuBackend().openPoints(job, work.signal),
          work,
        ),
      );
    } finally {
      runner.close();
    }
  }

  /** The statements that one point takes. */
  get cost(): number {
    return workOf(this.job.routine);
  }

  /** Where f32 turns out to be off by more than `tolerance` nats, the survey is done again in f64. */
  async survey(centre: Float64Array, deviations: Float64Array, tolerance = 0.03): Promise<Survey> {
    const { size, resultSize } = this.job;
    const logDensities = new Float64Array(deviations.length / size);
    const prepared = this.job.prepareAt(centre);
    const rough = await this.runner.evaluate(prepared, deviations);
    const rounding = this.runner === this.exact ? 0 : await this.roundingIn(rough, prepared, deviations);
    const isFine = rounding <= tolerance;
    if (!isFine)
      this.work.notes.add('Some densities needed more digits than a GPU has, and were worked out on the CPU.');
    const results = isFine ? rough : await this.exact.evaluate(prepared, deviations);
    this.work.samples += logDensities.length;
    let fault: string | undefined;
    for (let point = 0; point < logDensities.length; point++) {
      const start = point * resultSize;
      let number = results[start + 1] || (isSound(prepared.offset) ? 0 : 1);
      for (let at = start; at < start + resultSize; at++) number ||= isSound(results[at]) ? 0 : 1;
      logDensities[point] = number === 0 ? prepared.offset + results[start] : -Infinity;
      if (number > 0) fault ??= this.density.faults[number - 1];
    }
    const gradient = (point: number): Float64Array =>
      results.subarray(point * resultSize + POINT_FIELDS, (point + 1) * resultSize);
    return { logDensities, gradient, fault, rounding: isFine ? rounding : 0 };
  }

  private async roundingIn(results: Float64Array, prepared: Prepared, deviations: Float64Array): Promise<number> {
    const { size, resultSize } = this.job;
    const valueAt = (point: number): number =>
      results[point * resultSize + 1] === 0 && isSound(results[point * resultSize])
        ? results[point * resultSize]
        : -Infinity;
    const count = deviations.length / size;
    let top = -Infinity;
    for (let point = 0; point < count; point++) top = Math.max(top, valueAt(point));
    const high: number[] = [];
    for (let point = 0; point < count; point++) if (valueAt(point) > top - NEGLIGIBLE_DEPTH) high.push(point);
    let worst = 0;
    for (let n = 0; n < high.length; n += Math.ceil(high.length / SPOT_CHECKS)) {
      const [exact] = await this.exact.evaluate(prepared, deviations.subarray(high[n] * size, (high[n] + 1) * size));
      worst = Math.max(worst, Math.abs(exact - valueAt(high[n])));
    }
    return worst;
  }
}
