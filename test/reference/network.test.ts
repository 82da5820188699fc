import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readImages } from '../../src/data/images.ts';
import { readTensors } from '../../src/data/safetensors.ts';
import { CATALOGUE, parseExperiment, run } from '../../src/index.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { barImages, normals } from '../support/problems.ts';
import { program } from './cases.ts';

const { cpu, gpu, all, call } = useBackends();

describe.each(all)('the tiled schedule on $name', (backend) => {
  async function expectSameAsPlain(input) {
    const [tiled, plain] = [await backend.evaluate({ ...input, tiled: true }), await cpu.evaluate(input)];
    expect(Object.keys(tiled.gradients)).toEqual(Object.keys(plain.gradients));
    expect(relativeError(tiled.logW, plain.logW)).toBeLessThan(backend.f64 ? 1e-10 : 1e-4);
    for (const [id, gradient] of Object.entries(plain.gradients))
      for (const name of Object.keys(gradient))
        expect(relativeError(tiled.gradients[id][name], gradient[name]), `${id} in ${name}`).toBeLessThan(
          backend.f64 ? 1e-10 : 1e-4,
        );
  }
  const draw = normals(4);

  test('agrees with the plain one at sizes that are no multiple of a tile', () => {
    const [P, H1, H2, D, K] = [73, 37, 19, 5, 70];
    const { model, data } = parseExperiment({ study: 'vae', network: { hidden: [H1, H2], latents: D } });
    const shapes = {
      dec1: [H2, D],
      dec2: [H1, H2],
      out: [P, H1],
      enc1: [H1, P],
      enc2: [H2, H1],
      mean: [D, H2],
      logStd: [D, H2],
    };
    const values = Object.fromEntries(
      Object.entries(shapes).flatMap(([name, [rows, columns]]) => [
        [`${name}W`, draw(0.7 / Math.sqrt(columns), rows, columns)],
        [`${name}B`, draw(0.2, rows)],
      ]),
    );
    const sleepNoise = draw(1, K, D + P).map((row) => row.map((value, n) => (n < D ? value : Math.abs(value) % 1)));
    return expectSameAsPlain({
      model,
      data: { ...data, P, x: draw(1, P).map((value) => Number(value > 0)) },
      values,
      noise: draw(1, K, D),
      sleepNoise,
      estimators: Object.keys(CATALOGUE),
    });
  });

  test('agrees for a guide with two layers of latents, and a matrix that is used twice', () => {
    const source = `data { vector[3] x; } model parameters { matrix[3, 3] W; real s; } parameters { vector[3] a; vector[3] b; }
      model { b ~ std_normal(); a ~ normal(W * b + W[1]', 1); x ~ normal(W * tanh(a), exp(s)); }
      guide parameters { matrix[3, 3] U; matrix[3, 3] V; } guide { a ~ normal(U * x, 0.5); b ~ normal(V * tanh(a), exp(U * (V * x))); }`;
    return expectSameAsPlain({
      model: { source },
      data: { x: draw(1, 3) },
      values: { s: 0.1, W: draw(0.4, 3, 3), U: draw(0.4, 3, 3), V: draw(0.4, 3, 3) },
      noise: draw(1, 5, 6),
      estimators: ['iwae', 'dreg', 'rws'],
    });
  });
});

const images = { name: 'bars.idx', bytes: barImages(200) };
const experiment = {
  study: 'vae',
  images: images.name,
  network: { hidden: [12], latents: 3 },
  estimators: ['dreg', 'rws-sleep'],
  K: [3],
  steps: 12,
  batchSize: 7,
  learningRate: 0.02,
  checkpoints: 2,
  evaluation: { samples: 700, images: 6 },
  measure: { K: [2], replicates: 16 },
};

/** Also runs in the browser. Gives the result, and the bytes of each checkpoint. */
async function runKeeping({ lab, device }, input, pixels, resume) {
  const saved = [];
  const result = await lab.run(input, {
    device,
    images: { name: 'bars.idx', bytes: Uint8Array.from(pixels) },
    resume: resume ? { name: 'saved.safetensors', bytes: Uint8Array.from(resume) } : undefined,
    onCheckpoint: (bytes) => void saved.push([...bytes]),
  });
  return { result, saved };
}
const onCpu = (input, resume) => runKeeping({ lab: { run } }, input, images.bytes, resume);
const onGpu = (input, resume) => call(runKeeping, input, [...images.bytes], resume);

test('both backends train and measure alike', async () => {
  const [{ result: a }, { result: b }] = [await onCpu(experiment), await onGpu(experiment)];
  const figures = ({ readings, likelihoods, layers }) => [
    ...readings.map(({ bound }) => bound),
    ...likelihoods.map(({ logLikelihood }) => logLikelihood),
    ...layers.map(({ totalVariance }) => Math.log(totalVariance)),
  ];
  expect(a.layers.map(({ layer }) => layer)).toEqual(expect.arrayContaining(['encoder', 'decoder', 'enc1W', 'outB']));
  expect(relativeError(figures(b), figures(a))).toBeLessThan(1e-4);
});

test.each([
  [cpu.name, onCpu],
  [gpu.name, onGpu],
])('a resumed run goes on exactly, on %s', async (_, train) => {
  const whole = await train(experiment);
  const resumed = await train(experiment, whole.saved[1]);
  expect(resumed.result.resumedAt).toBe(6);
  expect(resumed.saved.at(-1)).toEqual(whole.saved.at(-1));
  expect(resumed.result.likelihoods).toEqual(whole.result.likelihoods);
});

test('a checkpoint that is cut short or does not match is refused by name', async () => {
  const saved = (await onCpu(experiment)).saved[1];
  expect(
    readTensors({ name: 'a', bytes: Uint8Array.from(saved) }).tensors.get('dreg.K3.adam.square.outW').shape,
  ).toEqual([36, 12]);
  for (const [changes, bytes, message] of [
    [{}, saved.slice(0, -9), 'saved.safetensors is cut short, inside "rws-sleep.K3.adam.square.logStdB"'],
    [{}, saved.slice(0, 40), 'cut short, inside its header'],
    [{}, [...images.bytes], 'is not a safetensors file'],
    [{ network: { hidden: [13], latents: 3 } }, saved, '"dreg.K3.dec1W" of shape [12,3], and the program needs [13,3]'],
    [{ seed: 2 }, saved, 'does not match this experiment in "seed": it has 1'],
    [{ steps: 3 }, saved, 'is already at step 6'],
  ])
    await expect(onCpu({ ...experiment, ...changes }, bytes)).rejects.toThrow(message);
});

test('a program of your own learns the bars, up to their entropy', async () => {
  const { result } = await onCpu({
    ...experiment,
    network: undefined,
    model: program('vae'),
    data: { H: 16, D: 2 },
    estimators: ['iwae'],
    K: [5],
    steps: 4_000,
    learningRate: 0.01,
    evaluation: { samples: 2_000, images: 20 },
  });
  // There are six images, all equally likely.
  expect(result.likelihoods[0].logLikelihood).toBeLessThan(-Math.log(6) + 0.2);
  expect(result.likelihoods[0].logLikelihood).toBeGreaterThan(-Math.log(6) - 1);
  expect(result.readings.at(-1).activeUnits).toBeGreaterThan(0);
  const [originals, reconstructions] = ['originals', 'reconstructions'].map((name) =>
    [...Buffer.from(result.pictures[0][name], 'base64')].map((value) => value > 127),
  );
  expect(reconstructions).toEqual(originals);
});

test('images are read gzipped or not, and a wrong file is named', async () => {
  const read = (bytes) => readImages({ name: 'a.gz', bytes: Uint8Array.from(bytes) });
  expect(await read(gzipSync(images.bytes))).toEqual(await read(images.bytes));
  await expect(read(gzipSync(images.bytes).subarray(0, 60))).rejects.toThrow('a.gz is damaged or cut short');
  await expect(read(images.bytes.subarray(0, 100))).rejects.toThrow(
    'should have 7,216 bytes for its 200 images of 6 × 6, but has 100',
  );
  await expect(read(images.bytes.with(3, 1))).rejects.toThrow('holds labels');
  await expect(read([])).rejects.toThrow('is not an IDX file');
});
