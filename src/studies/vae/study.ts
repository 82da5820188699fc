import type { BinaryFile } from '../../data/bytes.ts';
import type { Images } from '../../data/images.ts';
import { BUILT_IN_IMAGES, builtInImages, fingerprint, readImages } from '../../data/images.ts';
import { Network } from '../../engine/dense/network.ts';
import type { DenseRunner } from '../../engine/dense/runner.ts';
import { InputError } from '../../errors.ts';
import type { EstimatorChoice } from '../../estimators/estimator.ts';
import { resolveEstimators } from '../../estimators/estimator.ts';
import { absences, Lineup } from '../../estimators/lineup.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { range, sum } from '../../math/arrays.ts';
import { compileModel } from '../../model/compile.ts';
import { boundValues, coordinateCount } from '../../model/coordinates.ts';
import type { Model, ModelSource } from '../../model/model.ts';
import type { Figure } from '../estimate.ts';
import { meanOf, UNKNOWN } from '../estimate.ts';
import type { Report, Work } from '../study.ts';
import { withThetaRule } from '../train/job-alone.ts';
import { pairsToTrain } from '../train/pairs.ts';
import { startingShifts } from '../train/start.ts';
import type { Provenance, RunState } from './checkpoint.ts';
import { readCheckpoint, writeCheckpoint } from './checkpoint.ts';
import type { ProbeSettings } from './probe.ts';
import { Probe } from './probe.ts';
import type { NetworkShape } from './program.ts';
import { Reader } from './reader.ts';
import type { LikelihoodRow, PictureRow, RunName, VaeTables } from './tables.ts';
import { READING_SAMPLES } from './tables.ts';

export interface VaeSettings {
  readonly network?: NetworkShape;
  /** The built-in images, or the name of an IDX file. */
  readonly images: string;
  /** The last images. By default, a tenth of them. */
  readonly heldOut?: number;
  readonly estimators: readonly EstimatorChoice[];
  readonly K: readonly number[];
  readonly steps: number;
  readonly batchSize: number;
  readonly learningRate: number;
  readonly checkpoints: number;
  readonly seed: number;
  /** Of the final log likelihood. */
  readonly evaluation: { readonly samples: number; readonly images: number };
  readonly measure: ProbeSettings;
}

/** What is too large to be part of an experiment or a result. */
export interface Attachments {
  readonly images?: BinaryFile;
  readonly resume?: BinaryFile;
  /** Gets the safetensors file of each checkpoint. */
  readonly onCheckpoint?: (bytes: Uint8Array<ArrayBuffer>, step: number) => void | Promise<void>;
}

interface Run extends RunName {
  readonly network: Network;
  isDiverged?: boolean;
  weights: RunState['weights'];
  optimiser: RunState['optimiser'];
}

const READING_IMAGES = 128;
/** Of the progress. The rest is the final likelihood. */
const TRAINING_SHARE = 0.7;

async function imagesFor({ images: name }: VaeSettings, { images }: Attachments): Promise<Images> {
  if (name === BUILT_IN_IMAGES) return readImages(await builtInImages());
  if (!images)
    throw new InputError(
      `images: this experiment needs the file ${name}. Drop it on the page, or give it with --images.`,
    );
  return readImages(images);
}

export async function runVae(
  source: ModelSource,
  settings: VaeSettings,
  work: Work,
  report: Report<VaeTables>,
  attachments: Attachments,
): Promise<VaeTables> {
  const images = await imagesFor(settings, attachments);
  const opened: DenseRunner[] = [];
  const open = async ({ job }: Network): Promise<DenseRunner> =>
    opened[opened.push(await work.backend.openDense(job, work.signal)) - 1];
  try {
    return await new VaeStudy(source, settings, images, await fingerprint(images), attachments).run(work, report, open);
  } finally {
    for (const runner of opened) runner.close();
  }
}

/** Trains an auto-encoder with each estimator and K, from one start and on the same batches. */
class VaeStudy {
  private readonly model: Model;
  private readonly lineup: Lineup;
  private readonly runs: readonly Run[];
  private readonly probe?: Probe;
  private readonly provenance: Provenance;
  private readonly heldOutPixels: Uint8Array<ArrayBuffer>;
  private tables: VaeTables;

  constructor(
    source: ModelSource,
    private readonly settings: VaeSettings,
    { count, height, width, pixels: all }: Images,
    mark: string,
    private readonly attachments: Attachments,
  ) {
    const { seed, batchSize, learningRate, measure, heldOut = Math.ceil(count / 10) } = settings;
    const [size, training] = [height * width, count - heldOut];
    if (training < Math.max(batchSize, measure.batchSize))
      throw new InputError(
        `heldOut: it leaves ${formatCount(Math.max(0, training))} of the ${formatCount(count)} images to train on, which is less than a batch.`,
      );
    const model = compileModel({
      ...source,
      data: { P: size, ...source.data },
      examples: { x: [new Array(size).fill(0)] },
      hasLayers: true,
    });
    if (coordinateCount(model) > LIMITS.networkValues)
      throw new InputError(`The network has more than the limit of ${formatCount(LIMITS.networkValues)} parameters.`);
    if (coordinateCount(model) === 0) throw new InputError('There is nothing to train: the program has no parameters.');
    const [lineup, chosen, pixels] = [
      new Lineup(model),
      resolveEstimators(settings.estimators),
      all.subarray(0, training * size),
    ];
    const pairs = pairsToTrain(lineup, chosen, settings.K, LIMITS.networkRuns);

    const names = pairs.map(({ estimator, K }) => ({ estimator: estimator.label, K }));
    this.provenance = {
      images: mark,
      heldOut: `${heldOut}`,
      seed: `${seed}`,
      batchSize: `${batchSize}`,
      learningRate: `${learningRate}`,
      estimators: JSON.stringify(pairs.map(({ estimator: { label, options }, K }) => ({ label, ...options, K }))),
    };
    const resumed = attachments.resume && readCheckpoint(attachments.resume, model, names, this.provenance);
    if (resumed && resumed.step > settings.steps)
      throw new InputError(`steps: ${attachments.resume?.name} is already at step ${formatCount(resumed.step)}.`);
    const shifts = startingShifts(model, source.values, seed, 1);
    const fresh = {
      weights: boundValues(model).map((value, n) => value + shifts[n]),
      optimiser: new Float64Array(2 * shifts.length),
    };
    this.runs = pairs.map(({ estimator, K }, n) => ({
      ...names[n],
      ...(resumed?.states[n] ?? fresh),
      network: new Network(model, [withThetaRule(estimator)], { seed, pixels, examples: batchSize, samples: K }),
    }));
    this.probe =
      measure.replicates > 0
        ? new Probe(model, lineup, all.subarray(0, measure.batchSize * size), seed, measure)
        : undefined;
    this.model = model;
    this.lineup = lineup;
    this.heldOutPixels = all.subarray(training * size);
    const unavailable = lineup.allUnavailable(chosen);
    this.tables = {
      steps: resumed?.step ?? 0,
      resumedAt: resumed?.step ?? 0,
      images: { height, width, training, heldOut, fingerprint: mark },
      readings: [],
      likelihoods: [],
      layers: [],
      pictures: [],
      unavailable,
      warnings: absences(chosen, unavailable, settings.K),
    };
  }

  async run(
    work: Work,
    report: Report<VaeTables>,
    open: (network: Network) => Promise<DenseRunner>,
  ): Promise<VaeTables> {
    const {
      runs,
      probe,
      settings: { steps, checkpoints, seed, measure },
    } = this;
    const { resumedAt, images } = this.tables;
    const trainers: DenseRunner[] = [];
    for (const { network, weights, optimiser } of runs) {
      const trainer = await open(network);
      await trainer.write('weights', 0, weights);
      await trainer.write('optimiser', 0, optimiser);
      trainers.push(trainer);
    }
    const reader = await Reader.open(this.model, this.lineup, this.heldOutPixels, images.heldOut, seed, work, open);
    const prober = probe && (await open(probe.network));
    const tell = (progress: number): Promise<void> => report(progress, () => this.tables);
    const stops = new Set([
      resumedAt,
      ...range(checkpoints + 1)
        .map((n) => Math.round((steps * n) / checkpoints))
        .filter((step) => step > resumedAt),
    ]);
    for (const stop of stops) {
      const from = this.tables.steps;
      for (let step = from; step < stop; step++) {
        for (const [n, run] of runs.entries()) await this.step(run, trainers[n], step, work);
        this.tables = { ...this.tables, steps: step + 1 };
        await tell((TRAINING_SHARE * step) / steps);
      }
      await this.checkpoint(trainers, reader);
      if (!probe || !prober || runs[0].isDiverged || (measure.at === 'end' && stop < steps)) continue;
      await prober.write('weights', 0, runs[0].weights);
      const rows = await probe.measure(prober, stop, work, () => tell((TRAINING_SHARE * stop) / Math.max(1, steps)));
      this.tables = { ...this.tables, layers: [...this.tables.layers, ...rows] };
    }
    return {
      ...this.tables,
      likelihoods: await this.likelihoods(reader, (share) => tell(TRAINING_SHARE + (1 - TRAINING_SHARE) * share)),
    };
  }

  private async step({ network, K, isDiverged }: Run, trainer: DenseRunner, step: number, work: Work): Promise<void> {
    const { batchSize, learningRate } = this.settings;
    if (isDiverged) return;
    await network.estimate(trainer, {
      examples: batchSize,
      samples: K,
      step,
      choice: { pool: this.tables.images.training, batchSize },
    });
    await trainer.adam(learningRate, step);
    work.samples += batchSize * K;
  }

  private async checkpoint(trainers: readonly DenseRunner[], reader: Reader): Promise<void> {
    const { steps: step, images } = this.tables;
    const [readings, pictures, warnings] = [[...this.tables.readings], [] as PictureRow[], [...this.tables.warnings]];
    for (const [n, run] of this.runs.entries()) {
      const { estimator, K } = run;
      const fault = await trainers[n].fault();
      if (fault > 0 && !run.isDiverged)
        warnings.push(
          `${estimator} with K = ${K} diverged by step ${formatCount(step)}, and is left out from there, with no more checkpoints. ${run.network.faults[fault - 1]}`,
        );
      run.isDiverged = fault > 0;
      if (run.isDiverged) continue;
      run.weights = await trainers[n].read('weights', 0, run.weights.length);
      run.optimiser = await trainers[n].read('optimiser', 0, run.optimiser.length);
      await reader.load(run.weights);
      const { value, interval } = figureOver(
        await reader.bounds(Math.min(READING_IMAGES, images.heldOut), READING_SAMPLES),
      );
      const { activeUnits, ...strips } = await reader.look();
      readings.push({ estimator, K, step, bound: value, boundInterval: interval, activeUnits });
      pictures.push({ estimator, K, ...strips });
    }
    this.tables = { ...this.tables, readings, pictures, warnings };
    if (!this.runs.some(({ isDiverged }) => isDiverged))
      await this.attachments.onCheckpoint?.(writeCheckpoint(this.model, this.runs, step, this.provenance), step);
  }

  private async likelihoods(reader: Reader, tell: (share: number) => Promise<void>): Promise<LikelihoodRow[]> {
    const { samples, images } = this.settings.evaluation;
    const live = this.runs.filter(({ isDiverged }) => !isDiverged);
    const bounds: number[][] = [];
    for (const [n, { weights }] of live.entries()) {
      await reader.load(weights);
      bounds.push(
        await reader.bounds(Math.min(images, this.tables.images.heldOut), samples, (share) =>
          tell((n + share) / live.length),
        ),
      );
    }
    const [best] = bounds.toSorted((a, b) => sum(b) - sum(a));
    return live.map(({ estimator, K }, n) => {
      const [own, behind] = [bounds[n], bounds[n].map((value, image) => best[image] - value)].map(figureOver);
      return {
        estimator,
        K,
        logLikelihood: own.value,
        interval: own.interval,
        behind: behind.value,
        behindInterval: behind.interval,
      };
    });
  }
}

function figureOver(images: readonly number[]): Figure {
  return images.every(Number.isFinite) ? meanOf(images) : UNKNOWN;
}
