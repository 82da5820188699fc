import type { Tally } from '../../engine/backend.ts';
import { largestK } from '../../engine/job.ts';
import { requireMeasurable } from '../../engine/layout.ts';
import { located } from '../../errors.ts';
import { resolveEstimators } from '../../estimators/estimator.ts';
import { absences } from '../../estimators/lineup.ts';
import { sum } from '../../math/arrays.ts';
import type { ModelSource } from '../../model/model.ts';
import { FEWEST_FOR_INTERVALS } from '../pool.ts';
import { type Report, unreported, type Work } from '../study.ts';
import { type Axis, axisName, moveTo } from './axis.ts';
import { type PointResult, type PointSettings, SnrPoint } from './point.ts';
import type { PointTables, Row, SnrTables } from './tables.ts';
import { weightWarnings } from './warnings.ts';

export interface SnrSettings extends PointSettings {
  readonly axis?: Axis;
}

/** An axis is first drawn whole from this many replicates, and then refined point by point. */
const SKETCH_REPLICATES = 32;

/** The signal-to-noise study. Making one compiles the program and finds every fault in the input. */
export class SnrStudy {
  readonly points: SnrPoint[] = [];

  constructor(
    source: ModelSource,
    private readonly settings: SnrSettings,
  ) {
    const { axis } = settings;
    if (!axis) {
      this.points.push(new SnrPoint(source, settings));
      return;
    }
    for (const at of axis.values) {
      const moved = moveTo(at, axis, source, settings);
      try {
        this.points.push(new SnrPoint(...moved));
      } catch (error) {
        throw located(`At ${axisName(axis)} = ${at}`, error);
      }
      requireMeasurable(sum(this.points.map(({ job }) => job.layout.outputs)));
    }
  }

  async run(work: Work, report: Report<SnrTables> = unreported): Promise<SnrTables> {
    const { points, settings } = this;
    const hasSketch = points.length > 1 && settings.replicates > 4 * SKETCH_REPLICATES;
    const rounds = hasSketch ? [SKETCH_REPLICATES, settings.replicates] : [settings.replicates];
    const results: PointResult[] = [];
    let finished = 0;
    for (const point of points) await point.examineFilter();
    for (const replicates of rounds) {
      for (const [place, point] of points.entries()) {
        const before = work.samples;
        for await (const step of work.backend.measure({ ...point.job, replicates }, work.signal)) {
          const update = async (): Promise<void> => {
            const isBetter = step.replicates > (results[place]?.replicates ?? 0);
            if (isBetter) results[place] = point.tabulate(await step.tally());
          };
          if (step.replicates === replicates) await update();
          work.samples = before + step.replicates * point.job.batch.length * largestK(point.job);
          const progress = (finished + step.replicates) / (points.length * sum(rounds));
          if (progress > 0 && progress < 1) await report(progress, () => update().then(() => this.join(results)));
        }
        finished += replicates;
      }
    }
    return this.join(results);
  }

  /** The tables of work that was done elsewhere, with a tally for each point. */
  async tabulate(tallies: readonly Tally[]): Promise<SnrTables> {
    for (const point of this.points) await point.examineFilter();
    return this.join(this.points.map((point, place) => point.tabulate(tallies[place])));
  }

  private join(results: readonly PointResult[]): SnrTables {
    const { axis, replicates, batchSize } = this.settings;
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
      ...(batchSize !== undefined && { batch: last.job.batch.map((example) => example + 1) }),
      replicates: results.length < this.points.length ? 0 : Math.min(...results.map((result) => result.replicates)),
      parameters: last.parameters.map(({ name, side, shape }) => ({ name, side, shape })),
      gradients: table('gradients'),
      slopes: table('slopes'),
      bounds: table('bounds'),
      ess: table('ess'),
      weights: table('weights'),
      filterEvidence: table('filterEvidence'),
      genealogies: table('genealogies'),
      logWeightHistograms: table('logWeightHistograms'),
      gradientHistograms: table('gradientHistograms'),
      unavailable: last.unavailable,
      warnings: [
        ...this.absences(),
        ...results.flatMap((result) => result.warnings.map((warning) => `${lead(result)}${warning}`)),
        ...(resolveEstimators(this.settings.estimators).every(({ record }) => record.filters)
          ? []
          : weightWarnings(results, where)),
        ...(replicates < FEWEST_FOR_INTERVALS
          ? [`An SNR and its interval need at least ${FEWEST_FOR_INTERVALS} replicates.`]
          : []),
      ],
    };
  }

  private absences(): string[] {
    const { estimators, K, axis } = this.settings;
    const variesGroups = axis && axisName(axis) === 'groups';
    return absences(resolveEstimators(estimators), this.points[0].unavailable, variesGroups ? undefined : K);
  }
}
