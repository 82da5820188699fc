// Mangled input gives a result or a message, and never a crash or a hang. FUZZ=n runs n times as many, from other seeds.
import { readFileSync } from 'node:fs';
import { deflateSync, gzipSync, inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readImages } from '../../src/data/images.ts';
import { readTensors, writeTensors } from '../../src/data/safetensors.ts';
import {
  check,
  createLink,
  InputError,
  openLink,
  parseExperiment,
  plotOf,
  readVariables,
  run,
  tableOf,
} from '../../src/index.ts';
import { readResult } from '../../src/sharing/stored.ts';
import { program } from '../reference/cases.ts';
import { oneGaussian } from '../support/problems.ts';

const EFFORT = Number(process.env.FUZZ ?? 1);
const fixture = (name) => readFileSync(`test/fixtures/v1/${name}`, 'utf8');

/** `use` may throw an InputError, and nothing else. Some of the inputs have to get through, and some not. */
async function survives(inputs, runs, use) {
  const outcomes = new Set();
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await use(input);
      outcomes.add('used');
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      expect(error.message).not.toMatch(/Cannot read prop|is not a function|is not iterable|call stack|Invalid array/);
      outcomes.add('refused');
    }
  });
  await fc.assert(property, { seed: EFFORT, numRuns: EFFORT * runs, includeErrorInReport: true });
  expect(outcomes).toEqual(new Set(['used', 'refused']));
}

/** The pieces, with a few replaced. */
function edited(pieces, replacements) {
  const edit = fc.tuple(fc.nat(pieces.length - 1), fc.constantFrom(...replacements));
  return fc
    .array(edit, { minLength: 1, maxLength: 2 })
    .map((edits) => edits.reduce((all, [at, piece]) => all.with(at, piece), pieces));
}

const ODD_VALUES = [
  undefined,
  null,
  true,
  0,
  -1,
  0.5,
  3,
  1e-320,
  1e308,
  2 ** 31,
  '',
  '__proto__',
  'DEEP',
  [],
  [[]],
  [1, 2],
  {},
];

/** JSON with one value replaced, at the end of a random walk from its root. */
function mangled(json) {
  const replace = (node, [turn, ...rest], value) => {
    const keys = node && typeof node === 'object' ? Object.keys(node) : [];
    if (keys.length === 0 || turn === undefined) return value;
    const key = keys[turn % keys.length];
    return Object.assign(Array.isArray(node) ? [...node] : { ...node }, { [key]: replace(node[key], rest, value) });
  };
  return fc
    .tuple(fc.array(fc.nat(999), { minLength: 1, maxLength: 6 }), fc.constantFrom(...ODD_VALUES))
    .map(([turns, value]) =>
      JSON.stringify(replace(json, turns, value)).replace('"DEEP"', '['.repeat(20_000) + ']'.repeat(20_000)),
    );
}

describe('programs', { timeout: EFFORT * 180_000 }, () => {
  const STATEMENTS = `
    functions { real half(real a) { return a / 2; } }
    data { int J; array[J] real y; vector<lower=0>[J] sigma; }
    transformed data { array[J] int order = {2, 1}; }
    parameters { ordered[2] mu; simplex[J] w; cholesky_factor_corr[2] L; }
    model {
      real last = 0;
      for (j in 1:J) { last = half(last) + y[order[j]]; if (j > 1) target += log_mix(w[1], -last, normal_lpdf(y[j] | mu[2], 1)); }
      L ~ lkj_corr_cholesky(2);
      mu[1:2] ~ multi_normal_cholesky(rep_vector(0, 2), diag_pre_multiply(sigma, L));
    }`;

  test.each([
    ['eight schools', program('eight-schools').source, { J: 2, y: [1, 2], sigma: [1, 1] }],
    ['functions, loops and constraints', STATEMENTS, { J: 2, y: [1, 2], sigma: [1, 1] }],
    ['a written guide', program('linear-gaussian').source, { D: 2, x: [1, 2] }],
  ])('%s', (_, source, data) => {
    const tokens = source.replace(/\/\/.*/g, '').match(/\w+|\+=|\S/g);
    const odd = [
      '',
      "'",
      '-',
      '.*',
      '^',
      '[1]',
      '[J]',
      '[:]',
      'matrix',
      '0',
      '1e999',
      '2147483648',
      '"',
      '/*',
      ...new Set(tokens),
    ];
    return survives(edited(tokens, odd), 1_000, (all) =>
      run({ model: { source: all.join(' ') }, data, K: [2], replicates: 1 }),
    );
  });
});

describe('stored things', { timeout: EFFORT * 180_000 }, () => {
  const NAMES = ['', 'train-', 'fit-', 'advise-', 'cavi-', 'mechanism-', 'vae-'];
  const exported = (shared) => shared.summary && [plotOf(shared), tableOf(shared)];

  test.each(NAMES)('the contents of %slink.txt', (name) => {
    const payload = JSON.parse(inflateSync(Buffer.from(fixture(`${name}link.txt`).split('#v1.')[1], 'base64url')));
    return survives(mangled(payload), 300, async (text) =>
      exported(await openLink(`#v1.${deflateSync(text).toString('base64url')}`)),
    );
  });

  test.each(NAMES)('%sresult.json', (name) =>
    survives(mangled(JSON.parse(fixture(`${name}result.json`))), 100, (text) =>
      createLink(readResult(JSON.parse(text))),
    ),
  );

  test('a link with a character changed is refused or unchanged', async () => {
    const experiment = parseExperiment(oneGaussian());
    const characters = [...(await createLink({ experiment }, ''))];
    await survives(fc.oneof(fc.constant(characters), edited(characters, [...'Az0_-%.# '])), 200, async (all) =>
      expect(await openLink(all.join(''))).toEqual({ experiment }),
    );
  });
});

describe('data', { timeout: EFFORT * 180_000 }, () => {
  const source = `data { int N; int J; int K; matrix[N, K] X; array[N] int<lower=1, upper=J> site; vector<lower=-1>[N] y; }
    parameters { vector[J] a; vector[K] b; } model { y ~ normal(a[site] + X * b, 1); }`;
  const table = 'y,site,X1,X2,note\n1.5,1,0.25,-2,a\n1200.5,3,1e-3,4,b\n';
  const read = (name, text) => readVariables(source, [{ name, text }], 'data');
  const use = (data) => check({ model: { source }, data });

  test('a table', () =>
    survives(
      edited([...table], ['', ',', ';', '"', '\n', '.', 'y', '__proto__', '\0', '9'.repeat(400)]),
      2_000,
      (all) =>
        expect(
          Object.values(read('a.csv', all.join('')))
            .flat(2)
            .every(Number.isFinite),
        ).toBe(true),
    ));

  test('JSON', () => {
    const clean = read('a.csv', table);
    const texts = edited([...JSON.stringify(clean)], ['', ...'{}[],:"-e\\', '['.repeat(20_000)]).map((all) =>
      all.join(''),
    );
    return survives(fc.oneof(mangled(clean), texts), 400, (text) => use(read('a.json', text)));
  });

  const images = Uint8Array.of(0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0, 1, 9, 8, 7, 6);
  const tensors = new Map([['a', { shape: [2, 1], values: Float32Array.of(1, 2) }]]);
  test.each([
    ['images', readImages, images],
    ['gzipped images', readImages, gzipSync(images)],
    ['a checkpoint', readTensors, writeTensors({ metadata: { step: '1' }, tensors })],
  ])('%s', (name, reader, clean) => {
    const changed = edited([...clean], [0, 1, 127, 255, ...Buffer.from('{}[]",9-')]);
    const cut = fc.nat(clean.length).map((length) => clean.subarray(0, length));
    return survives(fc.oneof(changed, cut), 500, (bytes) => reader({ name, bytes: Uint8Array.from(bytes) }));
  });
});
