import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadExperiment } from '../../src/cli/load.ts';
import { PRINT_COLOURS } from '../../src/figures/svg.ts';
import { CATALOGUE, evaluate, run } from '../../src/index.ts';
import { FAMILIES } from '../../src/lang/families/index.ts';
import { FUNCTIONS } from '../../src/lang/functions/index.ts';
import { relativeError } from '../support/compare.ts';
import { normals, oneGaussian } from '../support/problems.ts';

const page = (name) => readFileSync(`docs/${name}.md`, 'utf8');
const block = (name, language) => page(name).split(`\`\`\`${language}\n`)[1].split('```')[0];

test('the example experiment and the example program run', async () => {
  const { experiment } = await loadExperiment('docs/examples/experiment.json');
  const { gradients } = await run({ ...experiment, replicates: 500 });
  expect(gradients.some(({ estimator, biased }) => estimator === 'between' && biased)).toBe(true);
  const estimators = [JSON.parse(block('estimators', 'json'))];
  const result = await run({
    model: { source: block('language', 'stan') },
    data: { D: 1, x: [1] },
    estimators,
    replicates: 8,
  });
  expect(result.weights[0].logEvidence).toBeCloseTo(-1.515512, 6);
});

test('the table of estimators has every one, with formulas that give its numbers', async () => {
  const rows = page('estimators')
    .split('\n')
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim().replaceAll('`', '')),
    );
  const shorthand = { ...Object.fromEntries(rows.filter(([name]) => /^[vgh]$/.test(name))), j: CATALOGUE.jvi.path };
  const expand = (formula) => formula.replace(/\b[vghj]\b/g, (name) => `(${shorthand[name]})`);
  const problem = { ...oneGaussian(), noise: normals(1)(1, 8, 1) };
  for (const [id, record] of Object.entries(CATALOGUE)) {
    const [, path, score, theta, target, , citation] = rows.find((row) => row[0] === id && row.length === 7);
    expect([target, citation]).toEqual([record.target.phi, record.citation]);
    if (record.sleeps || record.sleepShare || record.filters) continue;
    const options = Object.fromEntries(
      Object.entries(record.options ?? {}).map(([name, { integer }]) => [name, integer ? 2 : 0.3]),
    );
    const typed = { id: 'custom', path: expand(path), score: expand(score), theta: expand(theta), ...options };
    const { gradients } = await evaluate({ ...problem, estimators: [{ id, ...options }, typed] });
    expect(relativeError(Object.values(gradients.custom), Object.values(gradients[id])), id).toBeLessThan(1e-12);
  }
});

test('the language page names every distribution and function', () => {
  const words = new Set(page('language').match(/\w+/g));
  expect(
    [...Object.keys(FAMILIES), ...Object.keys(FUNCTIONS)].filter((name) => !name.includes(' ') && !words.has(name)),
  ).toEqual([]);
});

test('the example sequence can be filtered', async () => {
  const { bounds, weights } = await run({
    model: { source: block('sequences', 'stan') },
    data: { T: 3, x: [0.5, -1, 0.2] },
    estimators: ['aesmc'],
    K: [512],
    replicates: 32,
  });
  expect(bounds.find(({ objective }) => objective === 'smc').mean).toBeCloseTo(weights[0].logEvidence, 1);
});

test('exported figures have the colours of the light theme', () => {
  const [light] = readFileSync('web/styles/theme.css', 'utf8').split('@media');
  for (const [name, colour] of Object.entries(PRINT_COLOURS)) expect(light).toContain(`${name}: ${colour};`);
});
