import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Merger, runShard } from '../../src/experiment/shards.ts';
import { parseExperiment, presetExperiment, run } from '../../src/index.ts';
import { CLI, command, useFolder } from '../support/command.ts';
import { relativeError } from '../support/compare.ts';
import { oneGaussian } from '../support/problems.ts';

const { folder, write } = useFolder();
const figuresOf = ({ experiment, environment, timing, ...tables }) => tables;

/** Every number agrees to the tolerance, and everything else is the same. */
function expectSame(got, want, tolerance) {
  const [a, b] = [got, want].map((result) => {
    const numbers = [];
    const shape = JSON.stringify(figuresOf(result), (_, value) =>
      Number.isFinite(value) ? numbers.push(value) : value,
    );
    return { numbers, shape };
  });
  expect(a.shape).toBe(b.shape);
  expect(Math.max(...a.numbers.map((value, n) => relativeError([value], [b.numbers[n]])))).toBeLessThan(tolerance);
}

test.each([
  ['cpu', 1e-9],
  ['webgpu', 1e-4],
])('shards run by GNU parallel merge to the unsharded result on %s', async (backend, tolerance) => {
  const file = write('whole.json', { ...oneGaussian(), estimators: ['iwae', 'vimco'], K: [2, 5], replicates: 70_001 });
  const part = [CLI, 'run', file, '--backend', backend, '--shard', '{}/3', '--out', `${backend}{}.json`];
  execFileSync('parallel', ['--quote', process.execPath, ...part, ':::', '1', '2', '3'], { cwd: folder });
  const merged = await command(['merge', ...[3, 1, 2].map((n) => `${backend}${n}.json`), '--out', 'merged.json'], {
    cwd: folder,
  });
  expect(merged).toMatchObject({ status: 0, stdout: expect.stringContaining('70,001 replicates') });
  const whole = await command(['run', file, '--backend', backend, '--json']);
  expectSame(JSON.parse(readFileSync(`${folder}/merged.json`, 'utf8')), JSON.parse(whole.stdout), tolerance);
});

describe('merging', () => {
  const experiment = parseExperiment({ ...oneGaussian(), K: [2], replicates: 10 });
  const shard = (index, count = 3, own = experiment) => runShard(own, { index, count });
  async function merge(...shards) {
    const merger = new Merger();
    for (const [n, one] of (await Promise.all(shards)).entries()) merger.add(`file ${n + 1}`, one);
    return merger.finish();
  }

  test('covers an axis and a particle filter', async () => {
    const own = {
      ...presetExperiment('smc-le'),
      K: [4],
      replicates: 21,
      axis: { vary: 'dimension', name: 'T', values: [3, 5] },
    };
    expectSame(await merge(shard(1, 2, own), shard(2, 2, own)), await run(own), 1e-9);
  });

  test('refuses missing, repeated, mismatched and damaged shards', async () => {
    await expect(merge(shard(2))).rejects.toThrow('Of 3 shards, these are missing: 1, 3.');
    await expect(merge(shard(1), shard(2), shard(1))).rejects.toThrow('file 3: It is shard 1, and so is file 1.');
    await expect(merge(shard(1), shard(2, 2))).rejects.toThrow('It is one of 2 shards, and file 1 is one of 3.');
    await expect(merge(shard(1), shard(2, 3, { ...experiment, seed: 2 }))).rejects.toThrow('file 1 in "seed"');
    await expect(merge(run(experiment))).rejects.toThrow('It is not a shard.');
    const whole = await shard(1, 1);
    for (const tallies of [[], [{ ...whole.tallies[0], mean: whole.tallies[0].mean.slice(4) }]])
      await expect(merge({ ...whole, tallies })).rejects.toThrow('Its tallies are damaged.');
  });
});

test.each([
  [['tucker', '--shard', '0/3'], 'i from 1 to n'],
  [['tucker', '--shard', '1/9', '--replicates', '8'], '9 shards for only 8 replicates'],
  [['race-gaussian', '--shard', '1/2'], 'Only the snr study has shards'],
])('run %j is refused', async (args, message) => {
  expect(await command(['run', ...args, '--json'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test('the command’s threads give the result of one, bit for bit', async () => {
  const experiment = { ...presetExperiment('rainforth'), K: [1, 3, 200], replicates: 10_001 };
  const { stdout } = await command(['run', write('long.json', experiment), '--backend', 'cpu', '--json']);
  expectSame(JSON.parse(stdout), await run(experiment), Number.MIN_VALUE);
});

test('bench times a job in each of the three ways', async () => {
  const [times, ...others] = JSON.parse((await command(['bench', 'mechanism', '--backend', 'cpu', '--json'])).stdout);
  expect([times.job, times.adapter, others]).toEqual(['mechanism: 3 latents', 'CPU (f64)', []]);
  expect([times.library, times.command, times.page].map(Math.sign)).toEqual([1, 1, 1]);
});
