// Files and links written by a released version. They are never regenerated: every later version must open them whole.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadExperiment } from '../../src/cli/load.ts';
import { reproduces, roundSummary, summarySchema } from '../../src/experiment/summaries/snr.ts';
import { openLink, run } from '../../src/index.ts';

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
