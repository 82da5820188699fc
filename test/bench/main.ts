// Times the lab and its peers in turns, and checks that their answers agree. Arguments choose among the benchmarks.

import { spawn, spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { openSourcePage, WEBGPU } from '../support/gpu.ts';
import { ensureChrome } from '../support/setup.ts';
import { BENCHMARKS } from './jobs.ts';

const USES_DAWN = WEBGPU === 'dawn';
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);

async function inBrowser(browser, study, name, job) {
  const setting = await browser.call((page, ...args) => page.prepare(...args), study, name, job);
  return { name, job, setting, run: () => browser.call((page, name) => page.run(name), name) };
}

async function inJax(study, job) {
  const python = process.env.JAX_PYTHON ?? 'python3';
  if (spawnSync(python, ['-c', 'import jax']).status !== 0) {
    console.error(`${python} has no JAX, so JAX is left out. JAX_PYTHON names another Python.`);
    return undefined;
  }
  const child = spawn(python, [fileURLToPath(new URL(`jax_${study}.py`, import.meta.url))], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (line) => {
    child.stdin.write(`${line}\n`);
    return JSON.parse((await lines.next()).value);
  };
  const { setting } = await ask(JSON.stringify(job));
  return { name: 'JAX', job, setting, run: () => ask('run'), close: () => child.stdin.end() };
}

async function race(contenders, { title, unit, amount, check }) {
  for (let round = 0; round < ROUNDS; round++) {
    for (const contender of contenders) {
      // Worker threads spin for a while after a run, which would slow whoever comes next.
      await setTimeout(500);
      contender.last = await contender.run();
      contender.rates = [...(contender.rates ?? []), amount(contender.job) / contender.last.seconds].sort(
        (a, b) => a - b,
      );
    }
  }
  const [lab] = contenders;
  for (const other of contenders.slice(1)) check(lab, other);
  const median = ({ rates }) => rates[Math.floor(ROUNDS / 2)];
  console.log(`${title}. ${cpus().length} × ${cpus()[0].model}. Median of ${ROUNDS} runs. All answers agree.`);
  const rows = contenders.map((contender) => [
    contender.name,
    {
      [unit]: Number(median(contender).toPrecision(3)),
      range: [0, ROUNDS - 1].map((n) => contender.rates[n].toPrecision(3)).join(' to '),
      'lab on WebGPU is': `${(median(lab) / median(contender)).toFixed(2)}x`,
      setting: contender.setting,
    },
  ]);
  console.table(Object.fromEntries(rows));
}

if (!USES_DAWN) await ensureChrome();
for (const study of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)) {
  const browser = await openSourcePage('test/bench/page.html');
  const { kind = study } = BENCHMARKS[study];
  const contenders = [];
  try {
    for (const [name, job] of Object.entries(BENCHMARKS[study].jobs)) {
      if (USES_DAWN && !['lab, WebGPU', 'JAX'].includes(name)) continue;
      console.error(`Preparing ${name}`);
      contenders.push(await (name === 'JAX' ? inJax(kind, job) : inBrowser(browser, kind, name, job)));
    }
    await race(contenders.filter(Boolean), BENCHMARKS[study]);
  } finally {
    for (const contender of contenders) contender?.close?.();
    await browser.close();
  }
}
// A live Dawn device keeps Node running.
if (USES_DAWN) process.exit();
