import { expect, test } from 'vitest';
import { createLink, presetExperiment } from '../../src/index.ts';
import { command } from '../support/command.ts';
import { usePage } from '../support/page.ts';

const open = usePage();

test('coordinate ascent is stepped through and dragged, and its link reopens the same step', async () => {
  const tab = await open(await createLink({ experiment: presetExperiment('cavi-gaussian') }, ''));
  await tab.until('finished');
  await tab.page.click('[name="reset"]');
  const climb = [Number(await tab.text('.elbo'))];
  for (const _ of [1, 2, 3]) {
    await tab.page.click('[name="step"]');
    climb.push(Number(await tab.text('.elbo')));
  }
  expect(climb).toEqual((await tab.cells('updates')).slice(0, 4).map((cells) => Number(cells[2])));
  expect(new Set(climb).size).toBe(4);

  await tab.drag('.handle', 120, 150);
  await tab.until('finished');
  const [elbo, factors, link] = [await tab.text('.elbo'), await tab.cells('factors'), await tab.copyLink()];
  expect(Number(elbo)).toBeGreaterThan(climb[3]);
  const other = await open(link);
  await other.until('reported');
  expect([await other.text('.slider b'), await other.text('.elbo')]).toEqual(['3 of 40: z[1]', elbo]);

  const { stdout } = await command(['run', link, '--backend', 'cpu']);
  for (const cells of factors) expect(stdout.replace(/ +/g, ' ')).toContain(cells.join(' '));

  await other.page.click('[name="play"]');
  await other.page.waitForFunction(() => document.querySelector('[name="update"]').valueAsNumber > 4);
});
