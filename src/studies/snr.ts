import type { Backend } from '../engine/backend.ts';
import { largestK } from '../engine/job.ts';
import { requireMeasurable } from '../engine/layout.ts';
import { located } from '../errors.ts';
import { existsAt, resolveEstimators } from '../estimators/estimator.ts';
import { sum } from '../math/arrays.ts';
import type { ModelSource } from '../model/model.ts';
import { type Axis, axisName, moveTo } from './axis.ts';
import { FEWEST_FOR_INTERVALS } from './pool.ts';
import { type PointResult, type PointSettings, SnrPoint } from './snr-point.ts';
import { weightWarnings } from './snr-warnings.ts';
import type { PointTables, Row, SnrTables } from './tables.ts';

export interface SnrSettings extends PointSettings {
  readonly axis?: Axis;
}

/** A study that has got further. Making its tables takes time, and they can be asked for only until it resumes. */
export interface SnrProgress {
  /** The share of the work that is done. It is 1 only at the end. */
  readonly progress: number;
  readonly samples: number;
  tables(): Promise<SnrTables>;
}

/** An axis is first drawn whole from this many replicates, and then refined point by point. */
const SKETCH_REPLICATES = 32;

/** The signal-to-noise study. Making one compiles the program and finds every fault in the input. */
export class SnrStudy {
  private readonly points: SnrPoint[] = [];

  constructor(
    source: ModelSource,
    private readonly settings: SnrSettings,
  ) {
    const { axis } = settings;
    if (!axis) this.points.push(new SnrPoint(source, settings));
    for (const at of axis?.values ?? []) {
      const moved = moveTo(at, axis as Axis, source, settings);
      try {
        this.points.push(new SnrPoint(...moved));
      } catch (error) {
        throw located(`At ${axisName(axis as Axis)} = ${at}`, error);
      }
      requireMeasurable(sum(this.points.map(({ job }) => job.layout.outputs)));
    }
  }

  /** The examples that are measured, by their place among all of them. */
  get batch(): readonly number[] {
    return this.points[0].job.batch;
  }

  async *run(backend: Backend, signal?: AbortSignal): AsyncIterable<SnrProgress> {
    const { points, settings } = this;
    const hasSketch = points.length > 1 && settings.replicates > 4 * SKETCH_REPLICATES;
    const rounds = hasSketch ? [SKETCH_REPLICATES, settings.replicates] : [settings.replicates];
    const results: PointResult[] = [];
    let finished = 0;
    for (const replicates of rounds) {
      for (const [place, point] of points.entries()) {
        for await (const step of backend.measure({ ...point.job, replicates }, signal)) {
          const update = async (): Promise<void> => {
            const isBetter = step.replicates > (results[place]?.replicates ?? 0);
            if (isBetter) results[place] = point.tabulate(await step.tally());
          };
          if (step.replicates === replicates) await update();
          const done = finished + step.replicates;
          if (done === 0) continue;
          yield {
            progress: done / (points.length * sum(rounds)),
            samples: done * this.batch.length * largestK(point.job),
            tables: () => update().then(() => this.join(results)),
          };
        }
        finished += replicates;
      }
    }
  }

  private join(results: readonly PointResult[]): SnrTables {
    const { axis, replicates } = this.settings;
    const last = this.points[this.points.length - 1];
    const atOf = (result: PointTables): number | undefined => axis?.values[results.indexOf(result as PointResult)];
    const where = (some: readonly PointTables[]): string =>
      axis ? ` at ${axisName(axis)} = ${some.map(atOf).join(', ')}` : '';
    const lead = (result: PointTables): string => (axis ? `At ${axisName(axis)} = ${atOf(result)}: ` : '');
    const table = <Name extends keyof PointTables>(name: Name): PointTables[Name] =>
      results.flatMap((result) =>
        result[name].map((row): Row => (axis ? { at: atOf(result), ...row } : row)),
      ) as readonly Row[] as PointTables[Name];
    return {
      replicates: results.length < this.points.length ? 0 : Math.min(...results.map((result) => result.replicates)),
      parameters: last.parameters.map(({ name, side, shape }) => ({ name, side, shape })),
      gradients: table('gradients'),
      slopes: table('slopes'),
      bounds: table('bounds'),
      ess: table('ess'),
      weights: table('weights'),
      logWeightHistograms: table('logWeightHistograms'),
      gradientHistograms: table('gradientHistograms'),
      unavailable: last.unavailable,
      warnings: [
        ...this.absences(),
        ...results.flatMap((result) => result.warnings.map((warning) => `${lead(result)}${warning}`)),
        ...weightWarnings(results, where),
        ...(replicates < FEWEST_FOR_INTERVALS
          ? [`An SNR and its interval need at least ${FEWEST_FOR_INTERVALS} replicates.`]
          : []),
      ],
    };
  }

  /** Why an estimator that was asked for has no rows at all. */
  private absences(): string[] {
    const { estimators, K, axis } = this.settings;
    return resolveEstimators(estimators).flatMap((estimator) => {
      const reason = this.points[0].unavailable.find(({ estimator: label }) => label === estimator.label)?.reason;
      if (reason) return [`${estimator.label} was left out. ${reason}`];
      if ((axis && axisName(axis) === 'groups') || K.some((k) => existsAt(estimator, k))) return [];
      const { groups } = estimator.options;
      const needed = groups ? `a multiple of its ${groups} groups` : `at least ${estimator.record.leastK}`;
      return [`${estimator.label} was left out. It needs a K that is ${needed}.`];
    });
  }
}
