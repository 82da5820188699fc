import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll } from 'vitest';

export const CLI = resolve('dist/cli.js');

/** Runs the built command. */
export function command(args, options = {}) {
  return new Promise((done) => {
    const env = { ...process.env, ...options.env };
    execFile(process.execPath, [CLI, ...args], { ...options, env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      done({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

export async function startServer() {
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0']);
  const [line] = await once(child.stdout, 'data');
  return { url: /http\S+/.exec(line)[0], stop: () => child.kill() };
}

/** A scratch folder, and a function that writes text or JSON into it and returns the path. */
export function useFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'estimator-lab-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const write = (name, contents) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof contents === 'string' ? contents : JSON.stringify(contents));
    return path;
  };
  return { folder, write };
}
