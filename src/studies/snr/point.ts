import { isSound, type Tally } from '../../engine/backend.ts';
import { buildJob, type Job, largestK } from '../../engine/job.ts';
import { type Diagnostic, Layout } from '../../engine/layout.ts';
import { type EstimatorChoice, existsAt, resolveEstimators } from '../../estimators/estimator.ts';
import { type Contender, Lineup, type Unavailable } from '../../estimators/lineup.ts';
import { clamp } from '../../math/arrays.ts';
import { compileModel } from '../../model/compile.ts';
import type { ModelSource, Parameter } from '../../model/model.ts';
import { chooseBatch } from '../batch.ts';
import { finiteOrNull } from '../estimate.ts';
import { logMeanWeight, paretoK } from '../pareto.ts';
import { Pools } from '../pool.ts';
import type { Genealogy } from '../sequence/genealogy.ts';
import { Curve } from './gradient-tables.ts';
import { histogramOf } from './histogram.ts';
import { type GradientHistogram, type MeanRow, OBJECTIVES, type PointTables } from './tables.ts';
import { faultWarning } from './warnings.ts';

export interface PointSettings {
  readonly estimators: readonly EstimatorChoice[];
  /** In ascending order. */
  readonly K: readonly number[];
  readonly replicates: number;
  readonly seed: number;
  readonly batchSize?: number;
  readonly slopeFromK?: number;
  readonly histogramCoordinate?: number;
  /** For a model whose evidence the lab cannot find itself. */
  readonly logEvidence?: number;
}

export interface PointResult extends PointTables {
  readonly replicates: number;
  readonly warnings: readonly string[];
}

/** Slopes of ±1/2 are asymptotic, so small K is left out of a fit unless too little would remain. */
const SLOPE_FROM_K = 16;
const KEPT_LOG_WEIGHTS = 16_384;
const TRACED_REPLICATES = 4_096;
const MOST_TRACED_VALUES = 1_000_000;

/** One problem, measured at every K. Making one compiles the program and finds every fault in the input. */
export class SnrPoint {
  readonly job: Job;
  readonly parameters: readonly Parameter[];
  readonly unavailable: readonly Unavailable[];
  private genealogy?: Genealogy;
  private kalman?: number;
  private readonly curves: readonly (readonly [Contender, Parameter])[];
  private readonly histograms: readonly (Pick<GradientHistogram, 'estimator' | 'parameter' | 'K' | 'coordinate'> & {
    output: number;
  })[];

  constructor(
    source: ModelSource,
    private readonly settings: PointSettings,
  ) {
    const { K, replicates, seed, histogramCoordinate = 1 } = settings;
    const chosen = resolveEstimators(settings.estimators);
    const model = compileModel(source);
    const lineup = new Lineup(model);
    const contenders = lineup.usable(chosen).map((estimator) => lineup.contender(estimator));
    const layout = new Layout(model, K);
    for (const { estimator, sameMean, references } of contenders) {
      for (const side of ['theta', 'phi'] as const) {
        for (const measured of [estimator, ...sameMean[side], ...references[side]]) layout.add(measured, side);
      }
    }
    const filterOutputs = contenders.some(({ estimator }) => estimator.record.filters)
      ? [...K.keys()].map((kIndex) => layout.filterOutput(kIndex))
      : [];
    this.parameters = model.parameters;

    this.curves = contenders.flatMap((contender) =>
      model.parameters
        .filter(({ side }) => contender.estimator.record.target[side])
        .map((parameter) => [contender, parameter] as const),
    );
    this.histograms = this.curves.flatMap(([{ estimator }, parameter]) => {
      const coordinate = Math.min(histogramCoordinate, parameter.input.size);
      const outputAt = (kIndex: number): number => layout.gradientOutput(estimator, parameter, kIndex) + coordinate - 1;
      const all = K.map((k, kIndex) => ({
        estimator: estimator.label,
        parameter: parameter.name,
        K: k,
        coordinate,
        output: outputAt(kIndex),
      }));
      return all.filter((histogram) => existsAt(estimator, histogram.K));
    });
    const traced = [...new Set([...filterOutputs, ...this.histograms.map(({ output }) => output)])];
    const sleep = layout.terms.sleep.all.length > 0 ? lineup.sleep.draw : undefined;
    const draws = { wake: { draw: model.wake }, sleep: sleep && { draw: sleep } };
    this.job = buildJob(model, layout, draws, {
      batch: chooseBatch(model.exampleCount, settings.batchSize),
      replicates,
      recipe: [source, settings] satisfies ConstructorParameters<typeof SnrPoint>,
      seed,
      keptLogWeights: KEPT_LOG_WEIGHTS,
      traced,
      tracedReplicates: clamp(Math.floor(MOST_TRACED_VALUES / traced.length), 1, TRACED_REPLICATES),
    });

    // Last, so that trying to compile sleep cannot use up the operations that the job needs.
    this.unavailable = lineup.allUnavailable(chosen);
  }

  /** Finds what the host can tell of a particle filter, if there is one. Call it before the first table. */
  async examineFilter(): Promise<void> {
    const { job } = this;
    if (!job.filter) return;
    const [{ genealogyOf }, { kalmanEvidence }] = await Promise.all([
      import('../sequence/genealogy.ts'),
      import('../sequence/kalman.ts'),
    ]);
    this.genealogy = genealogyOf(job, job.filter);
    this.kalman = kalmanEvidence(job.filter.sampler.model, job.filter.sequence);
  }

  tabulate(tally: Tally): PointResult {
    const { job, settings } = this;
    const { offset, firstOffset, logEvidence } = job.passes[0].prepared;
    const pools = new Pools(tally);
    const slopeFromK =
      settings.slopeFromK ?? (settings.K.filter((K) => K >= SLOPE_FROM_K).length > 1 ? SLOPE_FROM_K : 1);
    const curves = this.curves.map(([contender, parameter]) =>
      new Curve(job.layout, pools, contender, parameter).tabulate(slopeFromK),
    );
    const means = (name: Diagnostic | 'smc', shift: number): MeanRow[] =>
      settings.K.map((K, kIndex) => {
        const { mean, floor } = pools.at(
          name === 'smc' ? job.layout.filterOutput(kIndex) : job.layout.diagnosticOutput(name, kIndex),
          1,
        );
        return { K, mean: finiteOrNull(shift + mean[0]), standardError: finiteOrNull(Math.sqrt(floor)) };
      });
    const logWeights = tally.logWeights.subarray(0, tally.replicates * largestK(job)).filter(isSound);
    const tail = paretoK(logWeights);
    return {
      replicates: tally.replicates,
      gradients: curves.flatMap(({ rows }) => rows),
      slopes: curves.map(({ slope }) => slope),
      bounds: OBJECTIVES.flatMap((objective) => {
        const shift = objective === 'smc' ? job.filter?.offset : offset;
        return shift === undefined ? [] : means(objective, shift).map((row) => ({ objective, ...row }));
      }),
      filterEvidence: this.filterEvidence(tally),
      genealogies: this.genealogy ? [this.genealogy] : [],
      ess: means('ess', 0),
      weights: [
        {
          paretoK: tail.value,
          paretoKInterval: tail.interval,
          logEvidence: finiteOrNull(logEvidence) ?? this.kalman ?? settings.logEvidence ?? null,
        },
      ],
      // The largest weights are the ones that matter, so none of them is left out.
      logWeightHistograms: [histogramOf(logWeights, [0.01, 0], firstOffset)],
      gradientHistograms: this.gradientHistograms(tally),
      warnings: faultWarning(job.faults[tally.fault - 1], pools.fewest, tally.replicates),
    };
  }

  /** The sound values of the traced output at this place. */
  private traceOf({ traces, replicates }: Tally, place: number): Float64Array {
    const { tracedReplicates } = this.job;
    return traces
      .subarray(place * tracedReplicates, place * tracedReplicates + Math.min(replicates, tracedReplicates))
      .filter(isSound);
  }

  private filterEvidence(tally: Tally): MeanRow[] {
    const { filter } = this.job;
    return (filter ? this.settings.K : []).map((K, kIndex) => {
      const { value, error } = logMeanWeight(this.traceOf(tally, kIndex));
      return { K, mean: finiteOrNull(value + (filter?.offset ?? 0)), standardError: finiteOrNull(error) };
    });
  }

  private gradientHistograms(tally: Tally): GradientHistogram[] {
    const byOutput = new Map(
      this.job.traced.map((output, place) => [output, histogramOf(this.traceOf(tally, place), [0.005, 0.005])]),
    );
    return this.histograms.map(({ output, ...names }) => ({ ...names, ...byOutput.get(output) }) as GradientHistogram);
  }
}
