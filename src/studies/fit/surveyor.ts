import { isSound, type PointRunner } from '../../engine/backend.ts';
import { type Density, POINT_FIELDS, type PointJob } from '../../engine/density.ts';
import { work as workOf } from '../../ir/schedule.ts';
import type { Work } from '../study.ts';

export interface Survey {
  /** -∞ where a point is outside the model's domain, or its numbers are not finite. */
  readonly logDensities: Float64Array;
  gradient(point: number): Float64Array;
  /** What was wrong with the first such point. */
  readonly fault?: string;
}

/** Finds the log density, and perhaps its gradient, at many points around a centre. */
export class Surveyor {
  private constructor(
    private readonly density: Density,
    private readonly job: PointJob,
    private readonly runner: PointRunner,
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
      return await task(new Surveyor(density, job, runner, work));
    } finally {
      runner.close();
    }
  }

  /** The statements that one point takes. */
  get cost(): number {
    return workOf(this.job.routine);
  }

  async survey(centre: Float64Array, deviations: Float64Array): Promise<Survey> {
    const { size, resultSize } = this.job;
    const logDensities = new Float64Array(deviations.length / size);
    const prepared = this.job.prepareAt(centre);
    const results = await this.runner.evaluate(prepared, deviations);
    this.work.samples += logDensities.length;
    let fault: string | undefined;
    for (const point of logDensities.keys()) {
      const own = results.subarray(point * resultSize, (point + 1) * resultSize);
      const number = own[1] || (isSound(prepared.offset) && own.every(isSound) ? 0 : 1);
      logDensities[point] = number === 0 ? prepared.offset + own[0] : -Infinity;
      fault ??= this.density.faults[number - 1];
    }
    const gradient = (point: number): Float64Array =>
      results.subarray(point * resultSize + POINT_FIELDS, (point + 1) * resultSize);
    return { logDensities, gradient, fault };
  }
}
