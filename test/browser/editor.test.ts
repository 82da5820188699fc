import { expect, test } from 'vitest';
import { command, useFolder } from '../support/command.ts';
import { fragmentOf, usePage } from '../support/page.ts';

const open = usePage();
const { write } = useFolder();
// A link to one's own problem waits for Run.
const idle = await fragmentOf({ model: { source: 'parameters { real z; }' } });
const SOURCE = 'data { int N; vector[N] y; } parameters { real mu; } model { mu ~ normal(0, 1); y ~ normal(mu, 1); }';
const CSV = 'Weights\r\nid;Y\r\n1;1,5\r\n2;2,5\r\n3;4\r\n';

async function typeProgram({ page }, source) {
  await (await page.waitForSelector('.code >>> .cm-content')).click();
  await page.keyboard.down('Control');
  await page.keyboard.press('a');
  await page.keyboard.up('Control');
  await page.keyboard.type(source);
}

const untilFound = ({ page }, text) =>
  page.waitForFunction((text) => document.querySelector('.findings')?.textContent.includes(text), {}, text);

test('a typed model and a dropped table run, survive a reload, and reopen from their link', async () => {
  const tab = await open(idle);
  await tab.page.click('.edit');
  await typeProgram(tab, SOURCE.replace('normal', 'nomral'));
  await untilFound(tab, 'Did you mean "normal"?');
  expect(await tab.text('.code >>> .cm-lintRange-error')).toBe('nomral');
  await typeProgram(tab, SOURCE);
  await untilFound(tab, 'It needs data for N, y');
  await tab.drop('weights.csv', CSV);
  await untilFound(tab, '1 latent, N = 3');

  await tab.page.reload();
  await untilFound(tab, '1 latent, N = 3');
  expect(await tab.text('.applies')).toContain('DReG');
  expect(await tab.text('.wgsl pre')).toContain('fn weigh()');
  await tab.page.click('.start');
  await tab.until('finished');
  await tab.page.click('[name="fit"]');
  await tab.page.waitForSelector('table.posterior');
  const table = await tab.cells('posterior');
  // The posterior is N(8 / 4, 1 / 4).
  expect(Number(table[0][1])).toBeCloseTo(2, 1);
  expect(Number(table[0][2])).toBeCloseTo(0.5, 1);

  const other = await open(await tab.copyLink());
  await other.until('reported');
  expect(await other.cells('posterior')).toEqual(table);
});

test('a file that was removed can be chosen again', async () => {
  const tab = await open(idle);
  await tab.page.click('.edit');
  await typeProgram(tab, SOURCE);
  for (const _ of [1, 2]) {
    await untilFound(tab, 'It needs data for N, y');
    await (await tab.page.$('lab-editor .drop input')).uploadFile(write('weights.csv', CSV));
    await untilFound(tab, '1 latent, N = 3');
    await tab.page.click('lab-editor button::-p-text(Remove)');
  }
});

test('data too large for a link is offered as a file', async () => {
  const tab = await open(idle);
  await tab.drop('model.stan', SOURCE);
  await untilFound(tab, 'It needs data');
  await tab.drop('y.csv', `y\n${'0.1234567890123456\n'.repeat(220_000)}`);
  await untilFound(tab, 'N = 220000');
  await tab.page.click('.start');
  await tab.page.waitForSelector('.notice .save');
  expect(await tab.text('.notice:has(.save)')).toContain('too large for a link');
});

test('check takes many files, and fit takes a table', async () => {
  const [good, bad, data] = [
    write('good.stan', SOURCE),
    write('bad.stan', SOURCE.replace('mu ~', 'while (1) mu ~')),
    write('y.csv', CSV),
  ];
  const checked = await command(['check', bad, good, '--data', data]);
  expect(checked.status).toBe(2);
  expect(checked.stdout).toContain('These apply: reinforce, reparam');
  expect(checked.stderr).toContain('bad.stan: Line 1, column 62: the statement "while" is not supported');
  expect(JSON.parse((await command(['check', good, '--json'])).stdout).needs).toEqual(['N', 'y']);
  const fitted = await command(['fit', good, '--data', data, '--backend', 'cpu', '--json']);
  expect(JSON.parse(fitted.stdout).posterior[0].mean).toBeCloseTo(2, 1);
});
