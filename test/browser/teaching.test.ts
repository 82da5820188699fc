import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import axe from 'axe-core';
import Papa from 'papaparse';
import sirv from 'sirv';
import { describe, expect, test } from 'vitest';
import { presetExperiment } from '../../src/index.ts';
import { STOPS } from '../../web/tour/stops.ts';
import { command, useFolder } from '../support/command.ts';
import { fragmentOf, usePage } from '../support/page.ts';

const open = usePage();
const { folder } = useFolder();
const small = { ...presetExperiment('tucker'), estimators: ['iwae', 'dreg'], K: [1, 4, 16], replicates: 200 };

async function finished(experiment) {
  const tab = await open(await fragmentOf(experiment));
  await tab.page.waitForSelector('main:is([data-status="ready"], [data-status="finished"]) .view > *');
  if (await tab.page.$('main[data-status="ready"]')) await tab.page.click('.action');
  await tab.until('finished');
  return tab;
}

/** In both themes. */
async function seriousFaults({ page }) {
  await page.evaluate(axe.source);
  const faults = [];
  for (const value of ['light', 'dark']) {
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    const { violations } = await page.evaluate('axe.run({ preload: false })');
    for (const { id, impact, nodes } of violations)
      if (['serious', 'critical'].includes(impact)) faults.push(`${value} ${id}: ${nodes[0].html}`);
  }
  return faults;
}

test('the tour runs each stop with its formulas, Back returns to the one before, and all are accessible', async () => {
  const tab = await finished(small);
  const reach = (title) =>
    tab.page.waitForFunction((title) => document.querySelector('lab-tour h2')?.textContent.includes(title), {}, title);
  for (const [n, { title, formulas }] of STOPS.entries()) {
    await tab.page.click(n === 0 ? '.tour' : '[name="next"]');
    await reach(title);
    await tab.settled();
    expect(await tab.page.$$('lab-tour lab-formula:has(math)')).toHaveLength(formulas.length);
    expect(await seriousFaults(tab), title).toEqual([]);
  }
  expect(await tab.page.$eval('.genealogy .surviving', (path) => path.getTotalLength())).toBeGreaterThan(1_000);
  await tab.page.goBack();
  await reach(STOPS.at(-2).title);
  await tab.page.click('[name="leave"]');
  expect(await tab.page.$('lab-tour')).toBeNull();
});

test('q follows the pointer and the keys, and only DReG has no score arrows', async () => {
  const tab = await finished(presetExperiment('mechanism'));
  const firstSample = async () => (await tab.cells('samples'))[0][1].replaceAll('−', '-').split(', ').map(Number);
  const start = await firstSample();
  await tab.drag('.handle', 60, 0);
  await tab.settled();
  const dragged = await firstSample();
  expect(dragged[0] - start[0]).toBeGreaterThan(0.3);
  expect(dragged[1]).toBeCloseTo(start[1], 1);
  await tab.page.$eval('.handle', (handle) => handle.focus());
  await tab.page.keyboard.press('ArrowUp');
  await tab.settled();
  expect((await firstSample())[1]).toBeGreaterThan(dragged[1]);

  expect((await tab.page.$$('.arrow.score')).length).toBeGreaterThan(0);
  await tab.page.click('button[value="DReG"]');
  expect(await tab.page.$$('.arrow.score')).toHaveLength(0);
  await tab.page.focus('[name="samples"]');
  await tab.page.keyboard.press('ArrowRight');
  await tab.settled();
  expect(await tab.page.$$('circle.sample')).toHaveLength(12);
});

test('Back and Forward show each result at once, with what was picked in it', async () => {
  const tab = await finished(small);
  await tab.page.click('button[value="mu"]');
  await tab.settled();
  const first = await tab.cells('figures');
  await tab.type('seed', '7');
  await tab.settled();
  const second = await tab.cells('figures');
  expect(second).not.toEqual(first);
  for (const [move, seed, rows] of [
    ['goBack', '1', first],
    ['goForward', '7', second],
  ]) {
    await tab.page[move]();
    await tab.page.waitForFunction((seed) => document.querySelector('[name="seed"]').value === seed, {}, seed);
    await tab.until('reported');
    expect(await tab.cells('figures')).toEqual(rows);
  }
});

describe('export', () => {
  const label = '=1+1 </text><script>';
  const labelled = { ...small, estimators: ['iwae', { id: 'dreg', label }] };

  test('the page and the command save the same figure and table, in which a label stays text', async () => {
    const tab = await finished(labelled);
    const [svg, csv, png] = [await tab.save('svg'), await tab.save('csv'), await tab.save('png')];
    const result = await tab.save('json');
    const drawn = await tab.page.evaluate((svg) => {
      const picture = new DOMParser().parseFromString(svg, 'image/svg+xml');
      return {
        strays: picture.querySelectorAll('parsererror, script').length,
        words: [...picture.querySelectorAll('text')].map((text) => text.textContent),
        width: Number(picture.documentElement.getAttribute('width')),
      };
    }, `${svg}`);
    expect(drawn).toMatchObject({ strays: 0, words: expect.arrayContaining([label, 'IWAE']) });
    const rows = Papa.parse(`${csv}`.trim(), { header: true, dynamicTyping: true }).data;
    expect(rows.map(({ estimator, K, snr }) => [estimator, K, snr])).toEqual(
      JSON.parse(result).gradients.map(({ estimator, K, snr }) => [estimator.replace('=', "'="), K, snr]),
    );

    const link = await fragmentOf(labelled);
    const run = (...flags) => command(['run', `http://localhost/${link}`, ...flags], { cwd: folder });
    await run('--plot', 'a.svg', '--csv', 'a.csv');
    await run('--plot', 'a.png', '--backend', 'cpu');
    expect(readFileSync(`${folder}/a.svg`, 'utf8')).toBe(`${svg}`);
    expect(readFileSync(`${folder}/a.csv`, 'utf8')).toBe(`${csv}`);
    for (const picture of [png, readFileSync(`${folder}/a.png`)]) {
      expect([`${picture.subarray(1, 4)}`, picture.readUInt32BE(16)]).toEqual(['PNG', 3 * drawn.width]);
      expect(picture.length).toBeGreaterThan(50_000);
    }
  });

  test('a pinned or dropped result lies behind the next one, in the chart and in the link', async () => {
    const tab = await finished(small);
    const result = await tab.save('json');
    await tab.page.click('.pin');
    await tab.type('seed', '7');
    await tab.settled();
    expect(`${await tab.save('svg')}`).toContain('DReG (pinned)');
    const second = await open(await tab.copyLink());
    await second.until('reported');
    await second.page.waitForSelector('.pin[aria-pressed="true"]');
    await second.page.click('.pin');
    expect(`${await second.save('svg')}`).not.toContain('(pinned)');
    await second.drop('earlier.json', `${result}`);
    await second.page.waitForSelector('.pin[aria-pressed="true"]');
    expect(`${await second.save('svg')}`).toContain('DReG (pinned)');
  });
});

test('an embedded link works from a sub-path, with the result and no controls', async () => {
  const site = sirv('dist/site');
  const server = createServer((request, response) => {
    if (!request.url.startsWith('/course/lab/')) return response.writeHead(404).end();
    request.url = request.url.slice('/course/lab'.length);
    site(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    const tab = await open(`http://127.0.0.1:${server.address().port}/course/lab/?embed${await fragmentOf(small)}`);
    await tab.until('finished');
    expect(await tab.cells('figures')).toHaveLength(6);
    expect(await tab.page.$$('header, aside')).toHaveLength(0);
  } finally {
    server.close();
  }
});

test('an auto-encoder trains on the built-in images, and goes on from a dropped checkpoint', async () => {
  const tab = await finished({
    ...presetExperiment('vae'),
    network: { hidden: [8], latents: 2 },
    steps: 20,
    checkpoints: 2,
    evaluation: { samples: 16, images: 4 },
    measure: { K: [1, 4], replicates: 8 },
  });
  const [[, , likelihood]] = await tab.cells('likelihoods');
  const shades = await tab.page.$$eval('.pictures canvas', (strips) =>
    strips.map((strip) => new Set(strip.getContext('2d').getImageData(0, 0, strip.width, strip.height).data).size),
  );
  expect(shades).toHaveLength(3);
  expect(shades[1]).toBeGreaterThan(20);
  expect(await seriousFaults(tab)).toEqual([]);
  await tab.drop('vae.safetensors', [...(await tab.save('safetensors'))]);
  await tab.page.waitForSelector('.notice button');
  await tab.until('finished');
  expect((await tab.cells('likelihoods'))[0][2]).toBe(likelihood);
});

test('a race, a fit and the editor are accessible', async () => {
  const race = await finished({ ...presetExperiment('race-mixture'), estimators: ['rws'], steps: 16 });
  expect(await seriousFaults(race)).toEqual([]);
  const tab = await finished({ ...presetExperiment('eight-schools'), replicates: 32 });
  await tab.page.click('nav [name="fit"]');
  await tab.page.waitForSelector('table.posterior tbody tr');
  await tab.page.click('.edit');
  await tab.page.waitForSelector('lab-editor >>> .cm-editor');
  expect(await seriousFaults(tab)).toEqual([]);
});
