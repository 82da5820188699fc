import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { formatFigure, formatKList, formatMean, parseKList } from '../../src/experiment/format.ts';
import { reproduces, roundSummary, summarySchema } from '../../src/experiment/summaries/snr.ts';
import { createLink, openLink, PRESETS, parseExperiment, presetExperiment, run } from '../../src/index.ts';
import { halfWidth } from '../../src/math/student.ts';
import { oneGaussian } from '../support/problems.ts';

describe('an experiment', () => {
  test('gets its defaults, and its K in order', () => {
    const experiment = parseExperiment({ ...oneGaussian(), K: [8, 1, 8] });
    expect(experiment).toMatchObject({ version: 1, study: 'snr', guide: 'mean-field', K: [1, 8], seed: 1 });
    expect(parseExperiment(experiment)).toEqual(experiment);
  });

  test.each([
    [{ replicate: 5 }, 'experiment: unknown field "replicate". Did you mean "replicates"?'],
    [{ k: [1] }, 'Did you mean "K"?'],
    [{ estimators: ['iwae', 'dregg'] }, 'estimators[1]: unknown estimator "dregg". Did you mean "dreg"?'],
    [{ estimators: [{ id: 'dreg-alpha', alhpa: 1 }] }, 'dreg-alpha has no option "alhpa". Did you mean "alpha"?'],
    [{ estimators: [{ id: 'dreg-alpha', alpha: 2 }] }, 'estimators[0].alpha: expected a number from 0 to 1'],
    [{ estimators: ['dreg', 'dreg'] }, '"dreg" appears twice'],
    [{ estimators: [] }, 'estimators: cannot be empty'],
    [{ K: [1, 0] }, 'K[1]: expected at least 1, but found 0'],
    [{ K: [1_048_577] }, 'K[0]: the limit is 1,048,576'],
    [{ K: [1.5] }, 'K[0]: expected a whole number, but found 1.5'],
    [{ K: 4 }, 'K: expected an array, but found 4'],
    [{ seed: '1' }, 'seed: expected a number, but found "1"'],
    [{ model: undefined }, 'model: expected an object, but it is missing'],
    [{ study: 'race', steps: 5 }, 'study: expected "snr" or "train"'],
    [{ steps: 5 }, 'unknown field "steps"'],
    [{ version: 2 }, 'has version 2, and this lab reads up to 1'],
  ])('%j is refused', (change, message) => {
    expect(() => parseExperiment({ ...oneGaussian(), ...change })).toThrow(message);
  });

  test('that measures too much is refused at once', async () => {
    const { model } = presetExperiment('rainforth');
    await expect(run({ model, data: { D: 1000, x: new Array(1000).fill(0) } })).rejects.toThrow(
      /the limit of 2,000,000 values.*List fewer "parameters"/,
    );
  });

  test('has the same batch for every seed, and its result says which', async () => {
    const batchFor = async (seed) =>
      (await run({ ...presetExperiment('rainforth'), batchSize: 5, K: [1], replicates: 1, seed })).batch;
    expect(new Set(await batchFor(1)).size).toBe(5);
    expect(await batchFor(2)).toEqual(await batchFor(1));
  });

  test('with too few replicates has null where nothing is known', async () => {
    const result = await run({ ...oneGaussian(), K: [1, 2], replicates: 1 });
    expect(result.gradients[0]).toMatchObject({ variance: [null], totalVariance: null, snr: null, snrInterval: null });
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    expect(result.warnings).toEqual(['An SNR and its interval need at least 8 replicates.']);
  });
});

describe('a link', () => {
  const linkOf = (payload) =>
    `#v1.${deflateSync(typeof payload === 'string' ? payload : JSON.stringify(payload)).toString('base64url')}`;

  test('holds an experiment and the figures that are shown', async () => {
    const estimators = ['iwae', 'rws', { id: 'dreg-alpha', alpha: 0.25, label: '<b>α</b> "¼"' }];
    const result = await run({ ...oneGaussian({ m: 0.49 }), estimators, K: [1, 4, 16, 64], replicates: 40 });
    const { experiment, summary } = await openLink(
      await createLink({ experiment: result.experiment, summary: result }),
    );
    expect(result.gradients.some(({ resolved }) => !resolved)).toBe(true);
    expect(experiment).toEqual(result.experiment);
    expect(summary).toEqual(JSON.parse(JSON.stringify(roundSummary(summarySchema.parse(result)))));
    expect(summary.bounds.map(formatMean)).toEqual(result.bounds.map(formatMean));
    expect(reproduces(result, summary)).toBe(true);
    expect(reproduces(await run({ ...result.experiment, seed: 2 }), summary)).toBe(false);
  });

  test.each(PRESETS)('to $id holds only its changes', async ({ id }) => {
    const { parameters, ...experiment } = { ...presetExperiment(id), seed: 5 };
    const link = await createLink({ experiment });
    expect(link.length).toBeLessThan(150);
    expect((await openLink(link)).experiment).toEqual(experiment);
  });

  test('survives being wrapped across lines', async () => {
    const experiment = parseExperiment(oneGaussian());
    expect((await openLink((await createLink({ experiment })).replace(/.{60}/g, '$&\r\n'))).experiment).toEqual(
      experiment,
    );
  });

  test.each([
    ['http://127.0.0.1/#about', 'should start with "v1."'],
    ['#v2.abc', 'This link has version 2'],
    [linkOf({ experiment: {} }).slice(0, -3), 'damaged or cut short'],
    [linkOf({ preset: 'rainfort', experiment: {} }), 'Did you mean "rainforth"?'],
    [linkOf({ experiment: { model: { file: 'secret.stan' } } }), 'model: unknown field "file"'],
  ])('%.40s is refused', (link, message) => expect(openLink(link)).rejects.toThrow(message));
});

test('released presets never change', () => {
  const fingerprint = ({ id }) => [
    id,
    createHash('sha256')
      .update(JSON.stringify(presetExperiment(id)))
      .digest('hex')
      .slice(0, 16),
  ];
  expect(Object.fromEntries(PRESETS.map(fingerprint))).toMatchInlineSnapshot(`
    {
      "cavi-eight-schools": "b7d610530676dcd2",
      "cavi-gaussian": "ba0c8b9371920a63",
      "cavi-normal-gamma": "e6347c2eeb211d56",
      "cavi-two-modes": "62a5bd7722345ac7",
      "daudel": "51638b212f2b184f",
      "eight-schools": "b114044d85b57666",
      "le": "6628586b5b3ba243",
      "lievin": "285d5833646e8866",
      "mechanism": "40638c9bc0b4d6eb",
      "penguins": "12462809daac4f60",
      "penguins-full-rank": "0923c67e5b329947",
      "race-gaussian": "c8d79004d70d8b25",
      "race-mixture": "e0bc041ca44d3cba",
      "race-naesseth": "75722c36d4549d2f",
      "rainforth": "6e03a838f6e61199",
      "rainforth-distance": "723ab14fc12df0d6",
      "rainforth-groups": "dbcc13ec9caaa25d",
      "smc-le": "2ad0c395ea061ee3",
      "smc-temperature": "35a2985fc555b8b7",
      "smc-volatility": "46bd9380a37f0e39",
      "tucker": "925167c7d2ca0416",
      "tucker-alpha": "143340449b6fa83c",
      "vae": "24a73dfa852a55b5",
      "vae-papers": "f2626d5c9ab07dd8",
    }
  `);
});

test('lists of K are read and written', () => {
  expect(parseKList(' 1 .. 8, 5;50 3..10')).toEqual([1, 2, 4, 8, 5, 50, 3, 6, 10]);
  expect([formatKList([1, 2, 4, 8]), formatKList([1, 5])]).toEqual(['1..8', '1, 5']);
  expect(() => parseKList('1, x')).toThrow('K: "x" is not a positive whole number');
});

test('figures have three digits', () => {
  expect([0.012345, 999.6, 12345, 0.00009999, 0, null].map(formatFigure)).toEqual([
    '0.0123',
    '1.00e3',
    '1.23e4',
    '1.00e-4',
    '0',
    '–',
  ]);
});

test("Student's t matches its tables", () => {
  expect([1, 2, 3, 7, 10, 31].map((freedom) => halfWidth(freedom).toFixed(4))).toEqual([
    '12.7062',
    '4.3027',
    '3.1824',
    '2.3646',
    '2.2281',
    '2.0395',
  ]);
});
