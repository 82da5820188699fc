import { readdirSync, readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { experimentJsonSchema } from '../../src/experiment/json-schema.ts';
import { PRESETS, parseExperiment, presetExperiment } from '../../src/index.ts';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const published = readJson('docs/experiment.schema.json');
const isValid = new Ajv({ strictTypes: false }).compile(published);
const model = { source: '' };

test('the published schema is what "estimator-lab schema" prints', () => {
  expect(published).toEqual(experimentJsonSchema());
});

test('it accepts every preset and example, and the names of files', () => {
  const examples = readdirSync('docs/examples').filter((name) => name.endsWith('.json'));
  for (const experiment of [
    ...PRESETS.map(({ id }) => presetExperiment(id)),
    ...examples.map((name) => readJson(`docs/examples/${name}`)),
    { study: 'fit', model: { file: 'a.stan' }, data: ['a.csv', 'b.json'], values: 'fit.json' },
  ])
    expect(isValid(experiment) || isValid.errors).toBe(true);
});

test('an experiment may name its schema', () => {
  expect(parseExperiment({ $schema: 'experiment.schema.json', model })).toEqual(parseExperiment({ model }));
});

test.each([
  {},
  { model, replicate: 5 },
  { model, study: 'snrr' },
  { model, estimators: ['dregg'] },
  { model, K: [1_048_577] },
  { model, steps: 5 },
  { model, study: 'train', stepScales: 3 },
  { study: 'vae', network: { hidden: [] } },
])('it refuses %j, as the lab does', (experiment) => {
  expect(isValid(experiment)).toBe(false);
  expect(() => parseExperiment(experiment)).toThrow();
});
