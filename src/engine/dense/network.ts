import { InputError } from '../../errors.ts';
import type { Estimator } from '../../estimators/estimator.ts';
import type { Role } from '../../estimators/record.ts';
import { ROLES } from '../../estimators/record.ts';
import { ReplayBuilder } from '../../estimators/replay.ts';
import type { Input } from '../../ir/node.ts';
import { Source } from '../../ir/node.ts';
import type { Value } from '../../lang/value.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { groupBy, range } from '../../math/arrays.ts';
import { Stream } from '../../math/random.ts';
import type { Model, Side } from '../../model/model.ts';
import { batchesAcross } from '../backend.ts';
import { layOutSide, sideOf } from '../sides.ts';
import { Arena } from './arena.ts';
import type { DenseStep } from './interleave.ts';
import type { Outer } from './pass.ts';
import { DensePass } from './pass.ts';
import type { DenseJob, DenseRunner, ImageChoice, Slot, Tile, Weighting } from './runner.ts';
import { fixedInputs, rowsOf, startOf } from './runner.ts';

/** Part of a gradient: one role of one pass, with its weights for the samples. */
interface DenseTerm extends Weighting {
  readonly pass: 'wake' | 'sleep';
  readonly role: Role;
  /** Whether it is also divided by K. */
  readonly isMean?: boolean;
}

export interface NetworkSettings {
  readonly seed: number;
  /** The most that any call will ask for. */
  readonly examples: number;
  readonly samples: number;
  /** Binarised into the program's one variable that differs between examples. */
  readonly pixels?: Uint8Array<ArrayBuffer>;
  /** Whether gradients go into moments, and not to Adam. */
  readonly measures?: boolean;
  /** Values to keep of each sample of a pass. A pass that is named here is run. */
  readonly extras?: Partial<Record<'wake' | 'sleep', readonly Value[]>>;
}

/** One estimate's place in the noise, and where its examples come from. */
export interface Batch
  extends Pick<Tile, 'examples' | 'samples'>,
    Partial<Pick<Tile, 'firstSample' | 'step' | 'replicate'>> {
  readonly choice?: ImageChoice;
  readonly stream?: number;
  /** For a pass: rows of noise for one example, or 0 for none at all. */
  readonly noise?: Partial<Record<'wake' | 'sleep', Float64Array | 0>>;
}

/** A program with layers, and the gradients of some estimators, ready for any backend. */
export class Network {
  readonly faults = ['A log weight or a gradient was not finite.'];
  readonly passes: Partial<Record<'wake' | 'sleep', DensePass>> = {};
  readonly job: DenseJob;
  readonly image?: Slot;

  private readonly arena = new Arena();
  /** Equal gradients are made once. */
  private readonly series = new Map<
    string,
    { readonly side: Side; readonly start: number; readonly terms: readonly DenseTerm[] }
  >();
  private readonly starts = new Map<Estimator, Partial<Record<Side, number>>>();
  private readonly weights: ReadonlyMap<Input, number>;

  constructor(
    readonly model: Model,
    estimators: readonly Estimator[],
    settings: NetworkSettings,
  ) {
    const { arena } = this;
    const { seed, examples, samples, extras, pixels = new Uint8Array(), measures } = settings;
    const replay = new ReplayBuilder();
    let gradients = 0;
    for (const estimator of estimators) {
      for (const side of ['theta', 'phi'] as const) {
        const terms = termsOf(estimator, side, replay);
        const key = JSON.stringify([side, terms]);
        const series = this.series.get(key) ?? { side, terms, start: gradients };
        if (!this.series.has(key)) gradients += layOutSide(model, side).size;
        this.series.set(key, series);
        this.starts.set(estimator, { ...this.starts.get(estimator), [side]: series.start });
      }
    }
    const image = model.bindings.find(({ input }) => input.sources & Source.example)?.input;
    this.image = image && arena.place(image, 'example');
    this.weights = fixedInputs(model).weights;
    const terms = [...this.series.values()].flatMap((series) => series.terms);
    // Sleep goes first, so that the coefficients that are left are those of the guide's samples.
    for (const name of ['sleep', 'wake'] as const) {
      const roles = new Set(terms.filter(({ pass }) => pass === name).map(({ role }) => role));
      if (roles.size > 0 || extras?.[name])
        this.passes[name] = new DensePass(
          model,
          arena,
          name === 'wake' ? model.wake : model.sleep(),
          roles,
          this.faults,
          extras?.[name],
        );
    }

    const perExample = arena.sizes.example + samples * arena.sizes.sample;
    if (perExample > LIMITS.activations)
      throw new InputError(
        `K: one example's samples pass ${formatCount(perExample)} values through this network, and the limit is ${formatCount(LIMITS.activations)}.`,
      );
    const tileExamples = Math.min(examples, Math.floor(LIMITS.activations / perExample));
    const steps = Object.values(this.passes).flatMap((pass) =>
      [pass, ...pass.sides.values()].flatMap((part) => part.steps),
    );
    this.job = {
      model,
      seed,
      pixels,
      gradients,
      stages: steps.filter((step) => 'routine' in step),
      replay: terms.some(({ coefficient }) => coefficient !== undefined) ? replay.build() : undefined,
      activations: tileExamples * perExample,
      largestTile: { examples: tileExamples, samples },
      batches: measures ? batchesAcross(gradients) : 0,
    };
  }

  /** Where an estimator's gradient on one side starts. */
  gradientStart(estimator: Estimator, side: Side): number {
    return this.starts.get(estimator)?.[side] as number;
  }

  /** Runs a batch, and leaves each gradient's mean over its examples. Each tile can be read before the next replaces it. */
  async *tiles(runner: DenseRunner, batch: Batch): AsyncGenerator<Tile> {
    const { examples, samples, firstSample = 0, step = 0, replicate = 0 } = batch;
    const most = this.job.largestTile.examples;
    if (this.job.gradients > 0) await runner.clearGradients();
    for (let firstExample = 0; firstExample < examples; firstExample += most) {
      const count = Math.min(most, examples - firstExample);
      const tile = {
        examples: count,
        samples,
        firstExample,
        firstSample,
        step,
        replicate,
        samplesStart: count * this.arena.sizes.example,
      };
      if (this.image && batch.choice) await runner.binarise(this.image, batch.choice, tile);
      for (const name of Object.keys(this.passes) as ('wake' | 'sleep')[]) await this.weigh(runner, name, batch, tile);
      for (const series of this.series.values()) await this.addGradient(runner, series, 1 / examples, tile);
      yield tile;
    }
  }

  async estimate(runner: DenseRunner, batch: Batch): Promise<void> {
    for await (const _ of this.tiles(runner, batch));
  }

  /** A slot's values, with a list for each row. */
  async rowsIn(runner: DenseRunner, slot: Slot | undefined, tile: Tile): Promise<Float64Array[]> {
    if (!slot) return [];
    const rows = rowsOf(slot.level, tile);
    const values = await runner.read('activations', startOf(slot, tile), slot.size * rows);
    return range(rows).map((row) => new Float64Array(slot.size).map((_, at) => values[at * rows + row]));
  }

  private async weigh(
    runner: DenseRunner,
    name: 'wake' | 'sleep',
    { noise, stream, choice }: Batch,
    tile: Tile,
  ): Promise<void> {
    const pass = this.passes[name] as DensePass;
    const [given, rows, { size }] = [noise?.[name], rowsOf('sample', tile), pass.noise];
    // Fixed images keep their own noise, however they are cut into batches.
    const addressed = choice && 'first' in choice ? { ...tile, firstExample: choice.first + tile.firstExample } : tile;
    if (given === undefined)
      await runner.draw(
        pass.noise,
        pass.draw.noise.uniformsStart,
        name === 'sleep' ? Stream.sleep : (stream ?? Stream.guide),
        addressed,
      );
    else
      await runner.write(
        'activations',
        startOf(pass.noise, tile),
        new Float64Array(size * rows).map((_, n) => (given ? given[(n % rows) * size + Math.floor(n / rows)] : 0)),
      );
    await this.take(runner, pass.steps, tile);
    await runner.weigh(pass.samples, tile);
  }

  private async take(runner: DenseRunner, steps: readonly DenseStep[], tile: Tile): Promise<void> {
    for (const step of steps) {
      if ('routine' in step) await runner.run(step, tile);
      else
        await runner.multiply(
          this.weights.get(step.parameter.input) as number,
          step.isTransposed,
          step.from,
          step.into,
          tile,
        );
    }
  }

  private async addGradient(
    runner: DenseRunner,
    { side, start, terms }: { side: Side; start: number; terms: readonly DenseTerm[] },
    share: number,
    tile: Tile,
  ): Promise<void> {
    const { starts } = layOutSide(this.model, side);
    const add = async (outers: readonly Outer[], weighting: Weighting): Promise<void> => {
      for (const { parameter, left, right } of outers)
        await runner.addOuter(left, right, weighting, start + (starts.get(parameter) as number), tile);
    };
    for (const own of groupBy(terms, ({ pass }) => pass)) {
      const pass = this.passes[own[0].pass] as DensePass;
      for (const [role, { outers, features, sums }] of pass.exits) {
        if (sideOf(role) !== side) continue;
        const term = own.find((candidate) => candidate.role === role);
        // The twin enters the log weight through -log q, so the score is minus the derivative in it.
        const factor = term
          ? (share * term.factor * (role === 'score' ? -1 : 1)) / (term.isMean ? tile.samples : 1)
          : 0;
        const weighting = { factor, coefficient: term?.coefficient };
        if (term) await add(outers, weighting);
        await runner.sumSamples(features, sums, weighting, tile);
      }
      const { steps, outers } = pass.sides.get(side) ?? { steps: [], outers: [] };
      await this.take(runner, steps, tile);
      await add(outers, { factor: 1 });
    }
  }
}

function termsOf(estimator: Estimator, side: Side, replay: ReplayBuilder): DenseTerm[] {
  const { sleeps, sleepShare } = estimator.record;
  const asleep = (factor: number): DenseTerm => ({ pass: 'sleep', role: 'score', factor, isMean: true });
  if (sleeps && side === 'phi') return [asleep(1)];
  const awake = ROLES.filter((role) => sideOf(role) === side && estimator.record[role]).map((role): DenseTerm => {
    const [coefficient, factor] = replay.add(estimator, role);
    return { pass: 'wake', role, coefficient, factor };
  });
  return sleepShare && side === 'phi' ? [...awake, asleep(sleepShare)] : awake;
}
