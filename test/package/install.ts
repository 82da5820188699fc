// Installs the lab as a user would, outside the checkout, and uses it in each way. It needs the npm registry and Chrome,
// and its git install and clean copy take the last commit.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { devDependencies } from '../../package.json';
import { launchChrome } from '../../src/cli/chrome.ts';

const root = mkdtempSync(join(tmpdir(), 'estimator-lab-'));
const shellIn =
  (cwd, env = process.env) =>
  (line) =>
    execFileSync('/bin/sh', ['-c', line], { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

/** Starts a server, and gives the text of an element of its page once that exists. */
async function textServedBy(line, cwd, selector, env = process.env) {
  const server = spawn(line, { cwd, env, shell: '/bin/sh', detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  const browser = await launchChrome();
  try {
    let printed = '';
    while (!/http:\S+\//.test(printed)) printed += await once(server.stdout, 'data');
    const page = await browser.newPage();
    await page.goto(/http:\S+\//.exec(printed)[0]);
    return await (await page.waitForSelector(selector)).evaluate(({ textContent }) => textContent);
  } finally {
    process.kill(-server.pid);
    await browser.close();
  }
}

const FINISHED = 'main[data-status="finished"] .adapter';
const manualExample = readFileSync('docs/usage.md', 'utf8').split('```ts\n')[1].split('```')[0];
const APP = {
  'package.json': '{ "type": "module" }',
  'node.ts': `import { presetExperiment, run } from 'estimator-lab';
    const { slopes } = await run({ ...presetExperiment('rainforth'), K: [16, 64], replicates: 200 });
    // @ts-expect-error
    slopes.misspelt;
    console.log(slopes.length);`,
  'page.ts': `${manualExample}document.body.innerHTML = '<p>' + result.environment.backend;`,
  'index.html': '<script type="module" src="page.ts"></script>',
};

async function tryInstall(name, spec) {
  const folder = join(root, name);
  mkdirSync(folder);
  const shell = shellIn(folder);
  for (const [file, text] of Object.entries(APP)) writeFileSync(join(folder, file), text);
  shell(`npm install "${spec}" vite@${devDependencies.vite}`);
  for (const backend of ['webgpu', 'cpu']) {
    const result = JSON.parse(shell(`npx estimator-lab run rainforth --replicates 500 --backend ${backend} --json`));
    assert.equal(result.environment.backend, backend);
    assert.ok(result.slopes.find(({ estimator, parameter }) => estimator === 'dreg' && parameter === 'b').slope > 0.3);
  }
  assert.match(await textServedBy('npx estimator-lab serve --port 0', folder, FINISHED), /WebGPU on/);
  for (const version of [5, 6, 7]) {
    shell(`npm install typescript@${version}`);
    for (const resolution of ['--module nodenext', '--module esnext --moduleResolution bundler'])
      shell(`npx tsc --strict --target es2023 ${resolution} node.ts page.ts >&2`);
  }
  assert.ok(Number(shell('node node.js')) > 0);
  shell(`node -e "require('estimator-lab/experiment.schema.json')"`);
  shell('npx vite build');
  for (const mode of ['preview', 'dev'])
    assert.equal(await textServedBy(`NO_COLOR=1 npx vite ${mode} --host 127.0.0.1`, folder, 'p'), 'webgpu');
  console.log(`Installed from ${name}: the command, the page and the library all work.`);
}

async function tryReadme() {
  const [folder, bin] = [join(root, 'clone'), join(root, 'bin')];
  shellIn('.')(`git clone --quiet . "${folder}"`);
  mkdirSync(bin);
  for (const name of ['node', 'npm', 'npx', 'sh'])
    symlinkSync(shellIn('.')(`command -v ${name}`).trim(), join(bin, name));
  const env = { ...process.env, PATH: bin, CHROME_PATH: '' };
  shellIn(folder, env)('npm ci');
  assert.match(await textServedBy('npm start', folder, FINISHED, env), /WebGPU on/);
  assert.match(
    shellIn(folder, env)('npx estimator-lab run rainforth --replicates 100 2>&1'),
    /Running on the CPU instead/,
  );
  console.log('A clean copy with no browser on its PATH serves the page, and runs on the CPU.');
}

try {
  const packed = shellIn('.')(`npm pack --silent --pack-destination "${root}"`).trim().split('\n').at(-1);
  await tryInstall('pack', join(root, packed));
  await tryInstall('git', `git+${pathToFileURL('.')}`);
  await tryReadme();
} finally {
  rmSync(root, { recursive: true });
}
