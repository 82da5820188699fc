import { toBase64 } from '../../data/bytes.ts';
import { isSound } from '../../engine/backend.ts';
import { Network } from '../../engine/dense/network.ts';
import type { DenseRunner, Slot, Tile } from '../../engine/dense/runner.ts';
import type { Lineup } from '../../estimators/lineup.ts';
import { sigmoid } from '../../lang/numerics.ts';
import type { Value } from '../../lang/value.ts';
import { dot, logSumOfExps, range, sum } from '../../math/arrays.ts';
import { Stream } from '../../math/random.ts';
import type { Draw, Model } from '../../model/model.ts';
import type { Work } from '../study.ts';
import { unreported } from '../study.ts';
import type { RunState } from './checkpoint.ts';
import type { PictureRow, RunName } from './tables.ts';

/** Samples in one tile of a long reading. */
const MOST_ROWS = 512;
const PICTURES = 8;
/** Burda, Grosse and Salakhutdinov's threshold. */
const ACTIVE_VARIANCE = 0.01;
const MOST_IMAGES_FOR_ACTIVITY = 512;

/** The probability of each pixel, where the program draws them all in one Bernoulli statement. */
function pixelMeans({ g }: Model, draw: Draw | undefined): Value[] {
  const { distribution, args: [value] = [] } = draw?.outcomes?.get('x') ?? {};
  if (value?.shape.length !== 1 || !distribution?.match(/^bernoulli(_logit)?$/)) return [];
  return [distribution === 'bernoulli' ? value : { ...value, at: (at) => sigmoid(g, value.at(at)) }];
}

function strip(images: readonly Float64Array[]): string {
  return toBase64(
    Uint8Array.from(
      images.slice(0, PICTURES).flatMap((image) => [...image]),
      (value) => Math.round(255 * value),
    ),
  );
}

/** Measures any weights on the held-out images. Every run and step sees the same binarisation and noise. */
export class Reader {
  private constructor(
    private readonly networks: readonly Network[],
    private readonly runners: readonly DenseRunner[],
    private readonly heldOut: number,
    private readonly work: Work,
  ) {}

  /** `pixels` has the held-out images alone. */
  static async open(
    model: Model,
    lineup: Lineup,
    pixels: Uint8Array<ArrayBuffer>,
    heldOut: number,
    seed: number,
    work: Work,
    open: (network: Network) => Promise<DenseRunner>,
  ): Promise<Reader> {
    const latents = model.latents.map(({ declaration }) => model.reported().get(declaration.name) as Value);
    const dreamt = pixelMeans(model, lineup.sleep.draw);
    const networks = [
      new Network(model, [], { seed, pixels, examples: MOST_ROWS, samples: 1, extras: { wake: [] } }),
      new Network(model, [], {
        seed,
        pixels,
        examples: MOST_ROWS,
        samples: 1,
        extras: { wake: [...latents, ...pixelMeans(model, model.wake)], ...(dreamt.length > 0 && { sleep: dreamt }) },
      }),
    ];
    const runners: DenseRunner[] = [];
    for (const network of networks) runners.push(await open(network));
    return new Reader(networks, runners, heldOut, work);
  }

  async load(weights: RunState['weights']): Promise<void> {
    for (const runner of this.runners) await runner.write('weights', 0, weights);
  }

  /** The importance-weighted bound of each of the first images. `onTile` gets the share that is done. */
  async bounds(
    images: number,
    samples: number,
    onTile: (share: number) => Promise<void> = unreported,
  ): Promise<number[]> {
    const [[network], [runner]] = [this.networks, this.runners];
    const room = network.job.largestTile.examples;
    const perTile = Math.ceil(samples / Math.ceil(samples / room));
    const together = Math.floor(room / perTile);
    const totals = range(images).map(() => [] as number[]);
    for (let first = 0; first < images; first += together) {
      for (let firstSample = 0; firstSample < samples; firstSample += perTile) {
        const batch = {
          examples: Math.min(together, images - first),
          samples: Math.min(perTile, samples - firstSample),
          firstSample,
          choice: { first },
          stream: Stream.yardstick,
        };
        for await (const tile of network.tiles(runner, batch)) {
          const rows = await network.rowsIn(runner, network.passes.wake?.samples, tile);
          for (const example of range(tile.examples)) {
            const own = rows.filter((_, row) => row % tile.examples === example);
            totals[first + example].push(
              logSumOfExps(
                Float64Array.from(own, ([logWeight, fault]) =>
                  fault > 0 || !isSound(logWeight) ? Number.NaN : logWeight,
                ),
              ),
            );
          }
          this.work.samples += rows.length;
        }
      }
      await onTile(first / images);
    }
    return totals.map((parts) => logSumOfExps(Float64Array.from(parts)) - Math.log(samples));
  }

  /** Without noise, a Gaussian guide's draw is its mean. */
  async look(): Promise<Omit<PictureRow, keyof RunName> & { activeUnits: number }> {
    const [network, runner] = [this.networks[1], this.runners[1]];
    const { wake, sleep } = network.passes;
    const count = network.model.latents.length;
    const examples = Math.min(this.heldOut, MOST_IMAGES_FOR_ACTIVITY, network.job.largestTile.examples);
    const tile: Tile = (
      await network.tiles(runner, { examples, samples: 1, choice: { first: 0 }, noise: { wake: 0 } }).next()
    ).value;
    const read = (slot?: Slot): Promise<Float64Array[]> => network.rowsIn(runner, slot, tile);
    const units = (await Promise.all(range(count).map((n) => read(wake?.extras[n])))).flatMap((rows) =>
      range(rows[0].length).map((unit) => rows.map((row) => row[unit])),
    );
    const [originals, reconstructions, samples] = (
      await Promise.all([network.image, wake?.extras[count], sleep?.extras[0]].map(read))
    ).map(strip);
    return {
      originals,
      reconstructions,
      samples,
      activeUnits: units.filter(
        (means) => dot(means, means) / examples - (sum(means) / examples) ** 2 > ACTIVE_VARIANCE,
      ).length,
    };
  }
}
