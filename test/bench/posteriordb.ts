// Runs the lab over a checkout of stan-dev/posteriordb whose data has been unzipped in place.
// Arguments: its posterior_database folder, "gradients" or "fit", and optionally a pattern of names.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { dot, range } from '../../src/math/arrays.ts';
import { openSourcePage } from '../support/gpu.ts';
import { normals } from '../support/problems.ts';
import { ensureChrome } from '../support/setup.ts';

const [root, study, pattern = ''] = process.argv.slice(2);
const PATIENCE = Number(process.env.BENCH_SECONDS ?? 300);
const read = (...path) => readFileSync(join(root, ...path), 'utf8');
const posteriors = readdirSync(join(root, 'posteriors')).map((file) => JSON.parse(read('posteriors', file)));

function problemOf({ model_name, data_name }) {
  // Without its data, a model can still be refused for what it says.
  const hasData = existsSync(join(root, 'data/data', `${data_name}.json`));
  return {
    model: { source: read('models/stan', `${model_name}.stan`) },
    data: hasData ? JSON.parse(read('data/data', `${data_name}.json`)) : {},
  };
}

/** Runs in the page. The gradient on WebGPU, and central differences of the f64 log weight along three directions. */
async function compareGradients({ lab, device }, problem, draws) {
  const { latents } = lab.check(problem);
  const [mean, noise, ...directions] = draws.map((row) => row.slice(0, latents));
  const [gradientAt, ...pairs] = [
    [0, mean],
    ...directions.flatMap((direction) => [
      [1e-6, direction],
      [-1e-6, direction],
    ]),
  ].map(([step, direction]) => ({
    ...problem,
    values: { mean: mean.map((value, n) => 0.2 * value + step * direction[n]), logStd: mean.map(() => -3) },
    parameters: ['mean'],
    noise: [noise],
    estimators: ['reparam'],
  }));
  const { gradients, problem: fault } = await lab.evaluate(gradientAt, { device }).catch((error) => {
    if (error instanceof lab.InputError) return { problem: error.message };
    throw error;
  });
  if (fault) return { fault };
  const slopes = [];
  for (const n of directions.keys()) {
    const [above, below] = [await lab.evaluate(pairs[2 * n]), await lab.evaluate(pairs[2 * n + 1])];
    slopes.push((above.logW[0] - below.logW[0]) / 2e-6);
  }
  return { gradient: gradients.reparam.mean, slopes };
}

async function gradientsOf(browser, posterior) {
  const draws = normals(1)(1, 5, 2_048);
  const { gradient, slopes, fault } = await browser.call(compareGradients, problemOf(posterior), draws);
  if (fault) return { outcome: 'refused', detail: fault };
  const error =
    Math.max(...slopes.map((slope, n) => Math.abs(dot(gradient, draws[n + 2]) - slope))) /
    Math.max(1, Math.sqrt(dot(gradient, gradient)));
  return {
    outcome: error < 1e-3 ? 'agrees' : 'DISAGREES',
    detail: `${gradient.length} latents, error ${error.toExponential(1)}`,
  };
}

async function fitOf(browser, posterior) {
  const [means, squares] = ['mean_value', 'mean_squared_value'].map((name) => {
    const summary = JSON.parse(read('reference_posteriors/summary_statistics', name, name, `${posterior.name}.json`));
    return Object.assign(summary[name], { names: summary.names });
  });
  const fit = await browser.call(
    ({ lab, device }, problem) => lab.run({ ...problem, study: 'fit' }, { device, fallBack: true }),
    problemOf(posterior),
  );
  const errors = range(means.length).map((n) => {
    const row = fit.posterior.find(({ name }) => name === means.names[n]);
    return row ? Math.abs(row.mean - means[n]) / Math.sqrt(squares[n] - means[n] ** 2) : 0;
  });
  const missing = means.names.filter((name) => !fit.posterior.some((row) => row.name === name));
  const worst = Math.max(...errors);
  const outcome =
    worst < 0.25 ? `within, ${fit.quality}` : fit.quality === 'poor' ? 'misses, and warns' : 'MISSES SILENTLY';
  return {
    outcome,
    detail: `worst ${worst.toFixed(3)} sd, k̂ ${fit.paretoK?.toFixed(2)}, ESS ${Math.round(fit.ess)}, ${fit.environment.backend}, ${missing.length} not reported`,
  };
}

const chosen =
  study === 'fit'
    ? posteriors.filter(({ name }) =>
        existsSync(join(root, 'reference_posteriors/summary_statistics/mean_value/mean_value', `${name}.json`)),
      )
    : readdirSync(join(root, 'models/stan')).map((file) => {
        const name = file.replace('.stan', '');
        return { ...posteriors.find(({ model_name }) => model_name === name), model_name: name, name };
      });

await ensureChrome();
let browser = await openSourcePage();
const counts = {};
try {
  for (const posterior of chosen.filter(({ name }) => new RegExp(pattern).test(name))) {
    const started = performance.now();
    const attempt = (study === 'fit' ? fitOf : gradientsOf)(browser, posterior).catch(({ name, message }) => ({
      outcome: `${name} ${message}`.includes('InputError') ? 'refused' : 'CRASHES',
      detail: message.split('\n')[0],
    }));
    const { outcome, detail } = await Promise.race([
      attempt,
      setTimeout(1000 * PATIENCE, { outcome: 'HANGS', detail: '' }, { ref: false }),
    ]);
    if (['HANGS', 'CRASHES'].includes(outcome)) {
      await browser.close();
      browser = await openSourcePage();
    }
    counts[outcome] = (counts[outcome] ?? 0) + 1;
    console.log(`${posterior.name}: ${outcome} in ${((performance.now() - started) / 1000).toFixed(1)} s. ${detail}`);
  }
} finally {
  await browser.close();
}
console.table(counts);
