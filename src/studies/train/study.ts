import { largestK, rowsPerReplicate } from '../../engine/job.ts';
import type { LaneStates, Schedule, TrainingJob } from '../../engine/training.ts';
import { InputError } from '../../errors.ts';
import { type EstimatorChoice, resolveEstimators } from '../../estimators/estimator.ts';
import { absences, Lineup, type Unavailable } from '../../estimators/lineup.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { range } from '../../math/arrays.ts';
import { compileModel } from '../../model/compile.ts';
import { coordinateCount, valuesAt } from '../../model/coordinates.ts';
import type { Model, ModelSource, Variables } from '../../model/model.ts';
import { requireBatchSize } from '../batch.ts';
import { type Report, unreported, type Work } from '../study.ts';
import { jobAlone } from './job-alone.ts';
import { pairsToTrain, requireAtMost } from './pairs.ts';
import { raceOf } from './standings.ts';
import { readStepScales, startingShifts } from './start.ts';
import {
  type Entry,
  isSameEntry,
  type Moment,
  type Reading,
  type RunRow,
  seedsOf,
  type TrainTables,
} from './tables.ts';
import { FINAL_CARE, NO_READING, traceCare, Yardstick } from './yardstick.ts';

export interface TrainSettings {
  readonly estimators: readonly EstimatorChoice[];
  readonly K: readonly number[];
  /** Independent estimates that a step averages. */
  readonly M: number;
  readonly steps: number;
  readonly learningRates: readonly number[];
  readonly schedule: Schedule;
  /** A list, or n for 1 to n. */
  readonly seeds: number | readonly number[];
  readonly seed: number;
  readonly batchSize?: number;
  /** By parameter: what multiplies the learning rate. */
  readonly stepScales?: Variables;
  readonly checkpoints: number;
  readonly yardstickK: number;
}

/** Past this many numbers in all, values are kept only at the end. */
const MOST_CHECKPOINT_VALUES = 2_000_000;

/** One lane, as the host knows it. */
interface Run {
  readonly entry: Entry;
  readonly seed: number;
  readonly trace: (Moment & Reading)[];
  /** Its shifts at each checkpoint, if they are kept. */
  readonly path?: Float64Array[];
  shifts: Float64Array;
  reading: Reading;
  divergedAt: number | null;
}

/** The lanes of one estimator at one K. */
interface Heat {
  readonly job: TrainingJob;
  readonly runs: readonly Run[];
  fault?: string;
}

/** From 0 to the end, closer together at the start, where training moves fastest. */
function checkpointsOf({ steps, checkpoints }: TrainSettings): number[] {
  return [...new Set(range(checkpoints + 1).map((n) => Math.round(steps * (n / checkpoints) ** 2)))];
}

/** The training study. Making one compiles the program and finds every fault in the input. */
export class TrainStudy {
  private readonly model: Model;
  private readonly heats: readonly Heat[];
  private readonly runs: readonly Run[];
  private readonly yardsticks: Readonly<Record<'trace' | 'final', Yardstick>>;
  private readonly unavailable: readonly Unavailable[];
  private readonly absences: readonly string[];

  constructor(
    source: ModelSource,
    private readonly settings: TrainSettings,
  ) {
    const { seed, learningRates, schedule, yardstickK } = settings;
    const chosen = resolveEstimators(settings.estimators);
    const model = compileModel(source);
    const lineup = new Lineup(model);
    const pairs = pairsToTrain(lineup, chosen, settings.K, LIMITS.heats);
    const [seeds, checkpoints, coordinates] = [seedsOf(settings), checkpointsOf(settings), coordinateCount(model)];
    const examplesPerStep = settings.batchSize ?? model.exampleCount;
    const runCount = pairs.length * learningRates.length * seeds.length;
    requireBatchSize(model.exampleCount, examplesPerStep);
    if (coordinates === 0)
      throw new InputError('There is nothing to train: every parameter is frozen, or there are none.');
    requireAtMost(runCount, LIMITS.runs, 'runs (estimators × values of K × learning rates × seeds)');
    requireAtMost(runCount * coordinates, LIMITS.trainedValues, 'values to train (coordinates × runs)');

    const keepsPaths = (runCount / seeds.length) * checkpoints.length * coordinates <= MOST_CHECKPOINT_VALUES;
    const starts = seeds.map((own) => startingShifts(model, source.values, seed, own));
    const stepScales = readStepScales(model, settings.stepScales);
    this.heats = pairs.map(({ estimator, K }) => {
      const runs = learningRates.flatMap((learningRate) =>
        seeds.map(
          (own, n): Run => ({
            entry: { estimator: estimator.label, K, learningRate },
            seed: own,
            trace: [],
            path: keepsPaths && n === 0 ? [] : undefined,
            shifts: starts[n],
            reading: NO_READING,
            divergedAt: null,
          }),
        ),
      );
      const lanes = {
        seeds: runs.map((run) => run.seed),
        shifts: runs.map((run) => run.shifts),
        examplesPerStep,
        repeats: settings.M,
        step: 0,
      };
      const job = jobAlone(model, lineup, estimator, K, {
        batch: range(model.exampleCount),
        replicates: runs.length,
        seed,
        lanes,
      });
      const rates = runs.map(({ entry }) => entry.learningRate);
      return { runs, job: { ...job, lanes, learningRates: rates, stepScales, schedule, checkpoints } };
    });
    this.model = model;
    this.runs = this.heats.flatMap(({ runs }) => runs);
    // The readings along a run cost about as much as its training.
    const trainingSamples = settings.steps * Math.min(...this.heats.map(samplesPerStep));
    const isFiltered = this.heats.some(({ job }) => job.filter);
    this.yardsticks = {
      trace: new Yardstick(
        model,
        yardstickK,
        seed,
        traceCare(trainingSamples / checkpoints.length / yardstickK),
        isFiltered,
      ),
      final: new Yardstick(model, yardstickK, seed, FINAL_CARE, isFiltered),
    };
    this.unavailable = lineup.allUnavailable(chosen);
    this.absences = absences(chosen, this.unavailable, settings.K);
  }

  async run(work: Work, report: Report<TrainTables> = unreported): Promise<TrainTables> {
    const { heats, settings } = this;
    const trainers = heats.map(({ job }) => work.backend.train(job, work.signal));
    try {
      let reached = 0;
      for (const step of heats[0].job.checkpoints) {
        const states = await Promise.all(trainers.map((trainer) => trainer.next()));
        for (const [n, heat] of heats.entries()) {
          this.absorb(heat, states[n].value as LaneStates);
          work.samples += (step - reached) * heat.runs.length * samplesPerStep(heat);
        }
        reached = step;
        await this.read(work, 'trace', step);
        for (const heat of heats) {
          for (const run of heat.runs) run.trace.push({ step, samples: step * samplesPerStep(heat), ...run.reading });
        }
        await report((0.95 * step + 1) / (settings.steps + 2), () => this.tabulate(step));
      }
    } finally {
      await Promise.all(trainers.map((trainer) => trainer.return()));
    }
    await this.read(work, 'final', settings.steps);
    return this.tabulate(settings.steps);
  }

  private absorb(heat: Heat, { shifts, divergedAt, fault }: LaneStates): void {
    heat.fault = heat.job.faults[fault - 1];
    for (const [lane, run] of heat.runs.entries()) {
      if (run.divergedAt !== null) continue;
      run.divergedAt = divergedAt[lane] || null;
      run.shifts = shifts[lane];
      if (run.divergedAt === null) run.path?.push(run.shifts);
    }
  }

  private async read(work: Work, care: 'trace' | 'final', step: number): Promise<void> {
    const live = this.runs.filter(({ divergedAt }) => divergedAt === null);
    const readings = await this.yardsticks[care].read(
      work,
      live.map(({ seed }) => seed),
      live.map(({ shifts }) => shifts),
    );
    for (const run of this.runs) run.reading = NO_READING;
    for (const [n, run] of live.entries()) {
      run.reading = readings[n];
      // A poor start can have samples that are not finite, and training may still leave it.
      if (run.reading.bound === null && (care === 'final' || step > 0)) run.divergedAt = step;
    }
  }

  private tabulate(steps: number): TrainTables {
    const { model } = this;
    const runs = this.runs.map(
      ({ entry, seed, reading, divergedAt, trace, shifts }): RunRow => ({
        ...entry,
        seed,
        ...reading,
        diverged: divergedAt !== null,
        divergedAt,
        trace: [...trace],
        values: valuesAt(model, shifts),
      }),
    );
    const race = raceOf(runs);
    const best = race.standings.filter((row) => row.best);
    const checkpoints = this.runs
      .filter(({ entry }) => best.some((row) => isSameEntry(row, entry)))
      .flatMap(({ entry, seed, path = [], trace }) =>
        path.map((shifts, n) => ({ ...entry, seed, step: trace[n].step, values: valuesAt(model, shifts) })),
      );
    const { trace, final } = this.yardsticks;
    const examplesRead = { trace: trace.examples, final: final.examples, of: model.exampleCount };
    return {
      steps,
      examplesRead,
      runs,
      ...race,
      checkpoints,
      unavailable: this.unavailable,
      warnings: this.warnings(),
    };
  }

  private warnings(): string[] {
    const diverged = this.runs.filter(({ divergedAt }) => divergedAt !== null);
    if (diverged.length === 0) return [...this.absences];
    const cause = this.heats.find(({ fault }) => fault)?.fault ?? 'A gradient or a bound was not finite.';
    const slowest = Math.min(...diverged.map(({ entry }) => entry.learningRate));
    return [
      ...this.absences,
      `${formatCount(diverged.length)} of ${formatCount(this.runs.length)} runs diverged, at learning rates from ${slowest}, and are left out of the means. ${cause}`,
    ];
  }
}

function samplesPerStep({ job }: Heat): number {
  return (
    rowsPerReplicate(job) * largestK(job) * (job.filter ? 1 : job.passes.filter(({ kind }) => kind !== 'replay').length)
  );
}
