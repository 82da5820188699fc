import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PRESETS, presetExperiment } from '../../src/index.ts';
import { loadCase, problemOf, program } from '../reference/cases.ts';
import { command, startServer, useFolder } from '../support/command.ts';
import { relativeError } from '../support/compare.ts';
import { oneGaussian } from '../support/problems.ts';

const { folder, write } = useFolder();
const small = { ...oneGaussian(), K: [1, 4], replicates: 64 };
const NO_CHROME = { env: { CHROME_PATH: join(folder, 'no-chrome') } };

describe('run', () => {
  test('reads files beside the experiment, as Windows saves them, and writes a self-contained result', async () => {
    write('study/models/gaussian.stan', `\uFEFF${program('linear-gaussian').source.replaceAll('\n', '\r\n')}`);
    write('study/data.json', '\uFEFF{ "D": 2,\r\n "x": [0.5, -1] }\r\n');
    const file = write('study/experiment.json', {
      model: { file: 'models/gaussian.stan' },
      data: 'data.json',
      K: [1, 4],
      replicates: 64,
    });
    const out = join(folder, 'result.json');
    const first = await command(['run', file, '--backend', 'webgpu', '--json', '--out', out]);
    const result = JSON.parse(first.stdout);
    expect(first.status).toBe(0);
    expect(JSON.parse(readFileSync(out, 'utf8'))).toEqual(result);
    expect(result).toMatchObject({
      version: 1,
      environment: { backend: 'webgpu' },
      experiment: { data: { D: 2 } },
      warnings: [],
    });

    const again = await command(['run', out, '--backend', 'webgpu', '--json']);
    expect(JSON.parse(again.stdout).gradients).toEqual(result.gradients);
    expect((await command(['run', out, '--backend', 'cpu'])).stderr).toContain('reproduces the reported result');
  });

  test.each(PRESETS.filter(({ id }) => presetExperiment(id).study === 'snr'))(
    'prints a table for the preset $id',
    async ({ id }) => {
      const { status, stdout } = await command(['run', id, '--replicates', '32', '--K', '1..4', '--backend', 'cpu']);
      expect(status).toBe(0);
      expect(stdout).toMatch(/SNR of the gradient in \w+ \(guide φ\)[\s\S]+slope[\s\S]+32 replicates, seed 1/);
    },
  );

  test('plots the gradient in the parameter that is asked for', async () => {
    const plot = join(folder, 'plot.svg');
    const plotOf = (name) =>
      command(['run', write('small.json', small), '--backend', 'cpu', '--plot', plot, '--parameter', name]);
    await plotOf('mu');
    expect(readFileSync(plot, 'utf8')).toContain('SNR of the gradient in mu<');
    expect(await plotOf('nu')).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "mu"?') });
  });

  test('without a browser, auto falls back and says so, and webgpu fails', async () => {
    const file = write('small.json', small);
    const auto = await command(['run', file, '--json'], NO_CHROME);
    expect(JSON.parse(auto.stdout).environment.backend).toBe('cpu');
    expect(auto.stderr).toContain('Running on the CPU instead.');
    expect(await command(['run', file, '--backend', 'webgpu'], NO_CHROME)).toMatchObject({ status: 1, stdout: '' });
  });

  test('does not pass control characters in a label to the terminal', async () => {
    const file = write('label.json', { ...small, estimators: [{ id: 'iwae', label: 'a\u001b[2Jb' }] });
    expect((await command(['run', file, '--backend', 'cpu'])).stdout).toContain('a\uFFFD[2Jb');
  });

  test.each([
    [['rainfort'], 'There is no file or preset "rainfort". Did you mean "rainforth"?'],
    [[join(folder, 'absent.json')], 'absent.json: no such file or folder'],
    [[write('comma.json', '{\n  "K": [1, 2,]\n}')], 'comma.json is not valid UTF-8 JSON: line 2, column 14'],
    [[write('field.json', { ...small, sed: 1 })], 'field.json: experiment: unknown field "sed". Did you mean "seed"?'],
    [
      [write('line.json', { model: { source: 'parameters {\n real z }' } }), '--backend', 'webgpu'],
      'line.json: Line 2, column 9: expected ";"',
    ],
    [[write('theirs.json', { experiment: { model: { file: 'small.json' } } })], 'model: unknown field "file"'],
    [['http://127.0.0.1:5173/#v1.AAAA'], 'The link is damaged'],
    [['rainforth', '--out', join(folder, 'absent/result.json')], 'Cannot write'],
    [['rainforth', '--replicates', 'many'], 'Expected a whole number'],
    [['rainforth', '--backend', 'cuda'], 'Allowed choices are auto, webgpu, cpu'],
  ])('exits with 2 for %j', async (args, message) => {
    const { status, stdout, stderr } = await command(['run', ...args]);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toContain(message);
  });
});

describe('training', () => {
  const { model, data } = presetExperiment('eight-schools');
  const onSchools = [write('schools.stan', model.source), '--data', write('schools.json', data)];

  test('a race prints its standings, reproduces, and has SNR at a checkpoint', async () => {
    const out = join(folder, 'race.json');
    const first = await command([
      'run',
      'race-mixture',
      '--steps',
      '16',
      '--estimators',
      'rws',
      '--out',
      out,
      '--backend',
      'webgpu',
    ]);
    expect(first.stdout).toMatch(/After 16 steps[\s\S]+rws +8 +0.1 +-2\.\d+ ± .*leads/);
    expect((await command(['run', out, '--backend', 'cpu'])).stderr).toContain('reproduces');
    const at = (checkpoint) => command(['run', out, '--checkpoint', checkpoint, '--K', '1,4', '--backend', 'cpu']);
    expect((await at('rws:8:9')).stdout).toContain('SNR of the gradient in slope');
    expect(await at('rws:8:10')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('from rws:8 and the steps 0, 1, 2'),
    });
  });

  test('fit prints a posterior and saves draws', async () => {
    const draws = join(folder, 'draws.csv');
    const { stdout } = await command(['fit', ...onSchools, '--draws', draws, '--backend', 'webgpu']);
    expect(stdout).toMatch(/tau +3\.[56]\d[\s\S]+Fit: good[\s\S]+Log evidence: -31\.3/);
    const [header, ...rows] = readFileSync(draws, 'utf8').trim().split('\n');
    expect(header).toMatch(/^mu,tau,eta\[1\],/);
    expect(rows).toHaveLength(4_000);
    expect(rows.reduce((total, row) => total + Number(row.split(',')[1]), 0) / 4_000).toBeCloseTo(3.6, 0);
  });

  test('advise prints a recommendation with its reason', async () => {
    const { stdout } = await command(['advise', ...onSchools, '--target', 'elbo', '--budget', '8', '--backend', 'cpu']);
    expect(stdout).toMatch(/^Use reparam(-stl)? with K = 8 and M = 1\.\nFor the same time/);
  });
});

describe('evaluate', () => {
  const reference = loadCase('linear-gaussian-d3-k7');
  const one = { ...problemOf(reference), estimators: ['dreg'], noise: reference.eps };

  test.each(['cpu', 'webgpu'])('prints a case, or a list of them, on %s', async (backend) => {
    const single = JSON.parse((await command(['evaluate', write('one.json', one), '--backend', backend])).stdout);
    expect(relativeError(single.gradients.dreg.A, reference.expected.gradients.dreg.A)).toBeLessThan(1e-4);
    expect(
      JSON.parse((await command(['evaluate', write('two.json', [one, one]), '--backend', backend])).stdout),
    ).toEqual([single, single]);
  });

  test('names the case and the row at fault', async () => {
    const { status, stderr } = await command([
      'evaluate',
      write('bad.json', [one, { ...one, noise: [[1, 2, 3], [1]] }]),
      '--backend',
      'cpu',
    ]);
    expect(status).toBe(2);
    expect(stderr).toContain('bad.json, case 2: noise[2]: expected an array of 3 but found an array of 1');
  });
});

test('presets lists them, and prints one that can be linked to', async () => {
  const { stdout } = await command(['presets']);
  for (const { id } of PRESETS) expect(stdout).toContain(`${id}: `);
  const file = write('preset.json', (await command(['presets', 'penguins'])).stdout);
  const link = (await command(['link', file, '--page', 'https://example.org/lab/'])).stdout;
  expect(link).toMatch(/^https:\/\/example\.org\/lab\/#v1\.[\w-]{20,80}\n$/);
});

test('serve offers the site and nothing above it', async () => {
  const { url, stop } = await startServer();
  const statusOf = (path) =>
    new Promise((done) => get(url, { path }, (response) => done(response.resume().statusCode)));
  try {
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect(await Promise.all(['/', '/../cli.js', '/%2e%2e/cli.js', '/%'].map(statusOf))).toEqual([200, 404, 404, 404]);
    const second = await command(['serve', '--port', new URL(url).port]);
    expect([second.status, second.stderr]).toEqual([1, expect.stringContaining('is in use')]);
  } finally {
    stop();
  }
});
