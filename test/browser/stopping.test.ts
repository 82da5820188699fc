// What the command leaves behind when it is stopped.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { CLI, command, useFolder } from '../support/command.ts';
import { oneGaussian } from '../support/problems.ts';

const { folder, write } = useFolder();
const endless = write('endless.json', { ...oneGaussian(), estimators: ['dreg'], K: [64], replicates: 1e9 });

/** The live processes of a browser whose profile is in this folder. */
function browserProcesses(temporary) {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(`--user-data-dir=${temporary}`))
    .map((line) => ({ pid: Number.parseInt(line, 10), isPage: line.includes('--type=renderer') }));
}

/** Starts a run, and calls `interrupt` once its progress bar has a result behind it. */
async function interrupted(name, flags, interrupt) {
  const temporary = join(write(`${name}/keep`, ''), '..');
  const out = join(temporary, 'result.json');
  const asTerminal = 'data:text/javascript,process.stderr.isTTY=true;process.stderr.columns=80';
  const child = spawn(process.execPath, ['--import', asTerminal, CLI, 'run', endless, '--out', out, ...flags], {
    env: { ...process.env, TMPDIR: temporary },
  });
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  child.stdout.resume();
  try {
    await vi.waitFor(() => expect(stderr).toMatch(/[1-9]\d*[hms]\w* left/), { timeout: 60_000 });
    interrupt(child, browserProcesses(temporary));
    const [status] = await once(child, 'close');
    await vi.waitFor(() => expect(browserProcesses(temporary)).toEqual([]), { timeout: 10_000 });
    return { status, stderr, result: JSON.parse(readFileSync(out, 'utf8')), files: readdirSync(temporary) };
  } finally {
    child.kill('SIGKILL');
  }
}

test.each([
  ['SIGINT', 'webgpu'],
  ['SIGINT', 'cpu'],
  ['SIGTERM', 'webgpu'],
])('%s on %s keeps the result so far, and leaves no browser', async (signal, backend) => {
  const { status, stderr, result, files } = await interrupted(
    signal + backend,
    ['--backend', backend],
    (child, browser) => {
      expect(browser.length > 0).toBe(backend === 'webgpu');
      child.kill(signal);
    },
  );
  expect([status, files]).toEqual([1, ['keep', 'result.json']]);
  expect(stderr).toContain('The result covers what was done.');
  expect(result.progress).toBe(result.replicates / 1e9);
  expect(result.gradients[0].variance[0]).toBeGreaterThan(0);
});

test('a crash of the browser keeps the result so far, with the cause', async () => {
  const { status, result } = await interrupted('crash', ['--backend', 'webgpu'], (_, browser) => {
    for (const { pid } of browser.filter(({ isPage }) => isPage)) process.kill(pid, 'SIGKILL');
  });
  expect([status, result.warnings[0]]).toEqual([1, expect.stringContaining('Chrome crashed')]);
  expect(result.replicates).toBeGreaterThan(0);
});

test('an output file is replaced whole, and never written in place', async () => {
  const [out, reader] = [write('out/result.json', 'old'), join(folder, 'out/reader')];
  linkSync(out, reader);
  await command(['run', endless, '--replicates', '8', '--backend', 'cpu', '--out', out]);
  expect([readFileSync(reader, 'utf8'), JSON.parse(readFileSync(out, 'utf8')).replicates]).toEqual(['old', 8]);
  expect(readdirSync(join(folder, 'out'))).toEqual(['reader', 'result.json']);
});
