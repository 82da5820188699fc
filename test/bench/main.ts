// Times the Gaussian job in the lab and in its peers, in turns, and checks that they find the same moments.
import { spawn, spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { sum } from '../../src/math/arrays.ts';
import { Random } from '../../src/math/random.ts';
import { openSourcePage } from '../support/gpu.ts';
import { ensureChrome } from '../support/setup.ts';

const D = 20;
const K = 256;
const ROUNDS = 7;

function gaussianJob(replicates) {
  const random = new Random(1, 0).seek(0);
  const around = (centres, scale) =>
    [...random.fillNormal(new Float64Array(D))].map((noise, d) => centres[d] + scale * noise);
  const mu = around(new Array(D).fill(0), 1);
  const x = around(mu, 1.4);
  const posteriorMean = x.map((value, d) => (value + mu[d]) / 2);
  return { mu, x, mean: around(posteriorMean, 0.01), logStd: new Array(D).fill(0.5 * Math.log(2 / 3)), K, replicates };
}

async function inBrowser(browser, name, replicates) {
  const setting = await browser.call((page, name, job) => page.prepare(name, job), name, gaussianJob(replicates));
  return { name, replicates, setting, run: () => browser.call((page, name) => page.run(name), name) };
}

async function inJax(replicates) {
  const python = process.env.JAX_PYTHON ?? 'python3';
  if (spawnSync(python, ['-c', 'import jax']).status !== 0) {
    console.error(`${python} has no JAX, so JAX is left out. JAX_PYTHON names another Python.`);
    return undefined;
  }
  const child = spawn(python, [fileURLToPath(new URL('jax_snr.py', import.meta.url))], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (line) => {
    child.stdin.write(`${line}\n`);
    return JSON.parse((await lines.next()).value);
  };
  const { setting } = await ask(JSON.stringify(gaussianJob(replicates)));
  return { name: 'JAX', replicates, setting, run: () => ask('run'), close: () => child.stdin.end() };
}

/** Throws unless two contenders' moments agree within Monte Carlo error. */
function checkAgreement(a, b) {
  for (const [estimator, means] of a.last.mean.entries()) {
    const [varianceA, varianceB] = [a, b].map(({ last }) => last.variance[estimator]);
    const zScores = means.map(
      (mean, n) =>
        (mean - b.last.mean[estimator][n]) / Math.sqrt(varianceA[n] / a.replicates + varianceB[n] / b.replicates),
    );
    const ratio = sum(varianceA) / sum(varianceB);
    if (!(Math.max(...zScores.map(Math.abs)) < 5 && Math.abs(ratio - 1) < 0.1)) {
      throw new Error(
        `${a.name} and ${b.name} disagree on estimator ${estimator + 1}: variance ratio ${ratio}, z-scores ${zScores}.`,
      );
    }
  }
}

await ensureChrome();
const browser = await openSourcePage('test/bench/page.html');
const contenders = [];
try {
  // Each gets enough replicates for a run of a second or more, so that fixed costs do not decide its rate.
  for (const [name, replicates] of Object.entries({
    'lab, WebGPU': 32_768,
    'lab, WebGPU, DReG typed': 32_768,
    'lab, CPU': 4_096,
    'jax-js, WebGPU': 2_048,
    'jax-js, Wasm': 4_096,
  })) {
    console.error(`Preparing ${name}`);
    contenders.push(await inBrowser(browser, name, replicates));
  }
  console.error('Preparing JAX');
  contenders.push(...[await inJax(32_768)].filter(Boolean));

  for (let round = 0; round < ROUNDS; round++) {
    for (const contender of contenders) {
      // Worker threads spin for a while after a run, which would slow whoever comes next.
      await setTimeout(500);
      contender.last = await contender.run();
      contender.rates = [...(contender.rates ?? []), (contender.replicates * K) / contender.last.seconds / 1e6].sort(
        (a, b) => a - b,
      );
    }
  }
  const [lab] = contenders;
  for (const other of contenders.slice(1)) checkAgreement(lab, other);

  const median = ({ rates }) => rates[(ROUNDS - 1) / 2];
  console.log(
    `Gaussian job: D = ${D}, K = ${K}, six estimators. ${cpus().length} × ${cpus()[0].model}. Median of ${ROUNDS} runs. All answers agree.`,
  );
  const rows = contenders.map((contender) => [
    contender.name,
    {
      'million samples/s': Number(median(contender).toPrecision(3)),
      range: [0, ROUNDS - 1].map((n) => contender.rates[n].toPrecision(3)).join(' to '),
      'lab on WebGPU is': `${(median(lab) / median(contender)).toFixed(2)}x`,
      setting: contender.setting,
    },
  ]);
  console.table(Object.fromEntries(rows));
} finally {
  for (const contender of contenders) contender.close?.();
  await browser.close();
}
