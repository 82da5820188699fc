// The long statistical studies: how often intervals cover the truth, and the slopes that the papers claim.
import { range, sum } from '../../src/math/arrays.ts';
import { loadCase, problemOf } from '../reference/cases.ts';
import { openSourcePage } from '../support/gpu.ts';
import { rowOf, slopeOf } from '../support/problems.ts';
import { ensureChrome } from '../support/setup.ts';

const SEEDS = 200;
const REPLICATES = 1_000;
const reference = loadCase('snr-linear-gaussian');
const estimators = ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws', 'rws-dreg'];

const percent = (outcomes) => `${((100 * sum(outcomes.map(Number))) / outcomes.length).toFixed(1)}%`;
const covers = ([low, high], truth) => low <= truth && truth <= high;

async function coverage(run) {
  const results = [];
  for (const seed of range(SEEDS)) {
    results.push(
      await run({
        ...problemOf(reference),
        parameters: ['mu', 'b'],
        estimators,
        K: reference.Ks,
        replicates: REPLICATES,
        seed,
      }),
    );
  }
  const rows = [...estimators, 'iwae:mu'].map((name) => {
    const { parameter, snr, noise, slopes } = reference.series[name];
    const [id] = name.split(':');
    // The wake update's mean at K = 1 is exactly zero, and the lab knows it.
    const places = range(reference.Ks.length).filter((n) => snr[n] > 1e-9);
    const byK = (test) =>
      places.map((n) => results.map((result) => test(rowOf(result, id, parameter, reference.Ks[n]), n)));
    const snrs = byK((row, n) => covers(row.snrInterval, snr[n]));
    const sorted = snrs.toSorted((a, b) => sum(a.map(Number)) - sum(b.map(Number)));
    const figures = {
      SNR: percent(snrs.flat()),
      'SNR, worst and best K': `${percent(sorted[0])} to ${percent(sorted.at(-1))}`,
      variance: percent(byK((row, n) => covers(row.totalVarianceInterval, noise[n] ** 2)).flat()),
      slope: percent(results.map((result) => covers(slopeOf(result, id, parameter).interval, slopes.snr.fromK16))),
      'flagged as biased, K > 1': percent(
        byK((row) => (row.K > 1 ? row.biased : null))
          .flat()
          .filter((flag) => flag !== null),
      ),
    };
    return [name, figures];
  });
  console.log(
    `Coverage of 95% intervals over ${SEEDS} seeds of ${REPLICATES} replicates, on ${results[0].environment.adapter}`,
  );
  console.table(Object.fromEntries(rows));
}

async function claims(runPreset) {
  const slopes = {};
  const CLAIMED = {
    rainforth: ['iwae', 'dreg'],
    tucker: ['stl', 'rws-dreg'],
    lievin: ['vimco', 'ovis'],
    le: ['rws', 'vimco', 'iwae-reinforce'],
  };
  for (const [preset, ids] of Object.entries(CLAIMED)) {
    const result = await runPreset(preset);
    for (const { estimator, parameter, slope, interval, range: span } of result.slopes.filter((row) =>
      ids.includes(row.estimator),
    )) {
      slopes[`${preset}: ${estimator} in ${parameter}`] =
        `${slope.toFixed(3)} ± ${((interval[1] - interval[0]) / 2).toFixed(3)} over K = ${span.join(' to ')}`;
    }
  }
  // With the size of a group held at 16, the slope in K is the slope in M.
  const inGroups = await Promise.all(
    [4, 64].map((groups) => runPreset('rainforth', { estimators: [{ id: 'miwae', groups }], K: [16 * groups] })),
  );
  for (const parameter of ['b', 'mu']) {
    const [few, many] = inGroups.map((result) => rowOf(result, 'miwae', parameter).snr);
    slopes[`rainforth: miwae in ${parameter}, against M`] =
      `${(Math.log(many / few) / Math.log(16)).toFixed(3)} from M = 4 to 64`;
  }
  const {
    mean,
    standardError,
    at: D,
    K,
  } = (await runPreset('daudel')).bounds.findLast(({ objective }) => objective === 'iwae');
  slopes[`daudel: the bound at D = ${D}, K = ${K}`] =
    `${mean.toFixed(1)} ± ${(2 * standardError).toFixed(1)}, against ${(-D / 2 + Math.sqrt(2 * D * Math.log(K))).toFixed(1)}`;
  console.table(slopes);
}

await ensureChrome();
const browser = await openSourcePage();
try {
  await coverage((experiment) => browser.call(({ lab, device }, input) => lab.run(input, { device }), experiment));
  await claims((id, changes = {}) =>
    browser.call(
      ({ lab, device }, id, changes) => lab.run({ ...lab.presetExperiment(id), ...changes }, { device }),
      id,
      changes,
    ),
  );
} finally {
  await browser.close();
}
