// Files and links written by a released version. They are never regenerated: every later version must open them whole.

import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadExperiment } from '../../src/cli/load.ts';
import { formatOf } from '../../src/experiment/summaries/index.ts';
import { reproduces, roundSummary, summarySchema } from '../../src/experiment/summaries/snr.ts';
import { createLink, openLink, plotOf, run, tableOf } from '../../src/index.ts';

const path = (name) => `test/fixtures/v1/${name}`;
const read = (name) => readFileSync(path(name), 'utf8');

describe('format 1', () => {
  const stored = JSON.parse(read('result.json'));

  test('an experiment, its result and its link hold the same experiment', async () => {
    for (const name of [path('experiment.json'), path('result.json'), read('link.txt')]) {
      expect((await loadExperiment(name)).experiment).toEqual(stored.experiment);
    }
  });

  test('a link holds the figures of its result', async () => {
    expect((await openLink(read('link.txt'))).summary).toEqual(
      JSON.parse(JSON.stringify(roundSummary(summarySchema.parse(stored)))),
    );
  });

  test.each(['link.txt', 'preset-link.txt'])('%s reproduces', async (name) => {
    const { experiment, summary } = await openLink(read(name));
    expect(reproduces(await run(experiment), summary)).toBe(true);
  });
});

describe.each(['train', 'fit', 'advise', 'cavi', 'mechanism', 'vae'])('format 1 of %s', (study) => {
  const stored = JSON.parse(read(`${study}-result.json`));

  test('a result and its link open whole, and can be exported', async () => {
    const [file, link] = [
      await loadExperiment(path(`${study}-result.json`)),
      await openLink(read(`${study}-link.txt`)),
    ];
    expect([file.experiment, link.experiment]).toEqual([stored.experiment, stored.experiment]);
    expect(stored).toMatchObject(file.summary);
    expect(link).toEqual(await openLink(await createLink(file)));
    expect(() => tableOf({ experiment: stored.experiment })).toThrow('no result');
    for (const shared of [file, link]) {
      expect(plotOf(shared).svg).toContain('<path');
      expect(tableOf(shared).split('\n').length).toBeGreaterThan(3);
    }
  });

  test('a rerun has all of its fields, and reproduces it', async () => {
    const rerun = await run(stored.experiment);
    expect(Object.keys(rerun)).toEqual(expect.arrayContaining(Object.keys(stored)));
    expect(formatOf(stored.experiment).reproduces(rerun, (await openLink(read(`${study}-link.txt`))).summary)).toBe(
      true,
    );
  });
});

test('training goes on from a checkpoint of format 1 as if it had never stopped', async () => {
  const experiment = { ...JSON.parse(read('vae-result.json')).experiment, steps: 8 };
  const resume = { name: 'vae.safetensors', bytes: new Uint8Array(readFileSync(path('vae.safetensors'))) };
  const [resumed, unbroken] = [await run(experiment, { resume }), await run(experiment)];
  expect(resumed.resumedAt).toBe(4);
  expect(resumed.readings.at(-1).bound).toBeCloseTo(unbroken.readings.at(-1).bound, 3);
});
