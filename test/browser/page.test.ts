import { describe, expect, test } from 'vitest';
import { formatFigure } from '../../src/experiment/format.ts';
import { presetExperiment, run } from '../../src/index.ts';
import { command } from '../support/command.ts';
import { relativeError } from '../support/compare.ts';
import { fragmentOf, usePage } from '../support/page.ts';
import { oneGaussian } from '../support/problems.ts';

/** How far down the first chart a pen's line lies, near its left and its right end. */
function heightsOf(page, pen) {
  return page.$eval(`lab-chart .line[stroke="var(${pen})"]`, (line) =>
    [0.3, 0.9].map((share) => line.getPointAtLength(share * line.getTotalLength()).y),
  );
}

describe('with WebGPU', () => {
  const open = usePage();

  test('it runs at once, and its link gives the same numbers in a new page and in the command', async () => {
    const first = await open();
    await first.until('finished');
    expect(await first.text('.adapter')).toMatch(/^WebGPU on \w/);
    const [iwae, dreg] = [await heightsOf(first.page, '--pen-3'), await heightsOf(first.page, '--pen-5')];
    expect(iwae[1] - iwae[0]).toBeGreaterThan(30);
    expect(dreg[0] - dreg[1]).toBeGreaterThan(30);
    await first.type('replicates', '500');
    await first.until('finished');
    const tablesOf = (tab) => Promise.all(['figures', 'slopes', 'bounds'].map(tab.cells));
    const shown = await tablesOf(first);
    expect(shown[0]).toHaveLength(66);

    const link = await first.copyLink();
    const second = await open(link);
    await second.until('reported');
    expect(await tablesOf(second)).toEqual(shown);
    await second.page.click('.action');
    await second.until('finished');
    expect(await tablesOf(second)).toEqual(shown);
    expect(await second.text('.status')).toContain('It reproduces');

    const { gradients } = JSON.parse((await command(['run', link, '--backend', 'webgpu', '--json'])).stdout);
    const printed = gradients
      .filter(({ parameter }) => parameter === 'b')
      .map((row) => [formatFigure(row.snr), formatFigure(row.totalVariance)]);
    expect(printed).toEqual(shown[0].map((cells) => [cells[2], cells[4]]));
  });

  test('the controls change what is measured', async () => {
    const tab = await open(await fragmentOf({ ...presetExperiment('rainforth'), replicates: 64 }));
    await tab.until('finished');
    await tab.type('K', '1, 5');
    await tab.type('replicates', '1,000');
    await tab.page.click('input[value="stl"]');
    await tab.page.click('input[value="dreg-alpha"]');
    await tab.until('finished');
    const before = await tab.cells('figures');
    expect(before.map(([name, K]) => `${name} ${K}`).slice(4)).toEqual([
      'IWAE 1',
      'IWAE 5',
      'DReG 1',
      'DReG 5',
      'RWS 1',
      'RWS 5',
      'DReG(α) 1',
      'DReG(α) 5',
    ]);
    expect(await tab.text('.status')).toMatch(/^1,000 replicates/);

    await tab.type('seed', '2');
    await tab.until('finished');
    expect(await tab.cells('figures')).not.toEqual(before);
    await tab.page.click('button[value="mu"]');
    expect((await tab.cells('slopes')).map(([names]) => names)).toEqual([
      'REINFORCE, Reparam',
      'IWAE, DReG, RWS, DReG(α)',
    ]);

    await tab.type('K', '2000000');
    expect(await tab.text('.problem')).toContain('the limit is 1,048,576');
    expect(await tab.cells('figures')).toHaveLength(4);

    await tab.page.select('[name="preset"]', 'penguins');
    await tab.page.waitForSelector('button[value="logStd"]');
    expect(await tab.text('.switch')).toMatch(/mean.*logStd.*none/);
  });

  test('however fast a control changes, what is shown belongs to the experiment beside it', async () => {
    const tab = await open(await fragmentOf({ ...presetExperiment('rainforth'), K: [1], replicates: 16 }));
    await tab.until('finished');
    const seen = await tab.page.evaluate(async () => {
      const [field, seen] = [document.querySelector('[name="K"]'), []];
      const look = () =>
        seen.push([field.value, document.querySelector('table.figures tbody tr')?.cells[1].textContent.trim()]);
      new MutationObserver(look).observe(document.querySelector('.view'), {
        subtree: true,
        childList: true,
        characterData: true,
      });
      for (let K = 2; K <= 40; K++) {
        field.value = `${K}`;
        field.dispatchEvent(new Event('change', { bubbles: true }));
        await new Promise((resolve) => setTimeout(resolve, (K * 37) % 120));
        look();
      }
      return seen;
    });
    await tab.until('finished');
    expect(seen.filter(([asked, shown]) => shown && shown !== asked)).toEqual([]);
    expect((await tab.cells('figures'))[0][1]).toBe('40');
  });

  test('its security policy stops a script that finds its way into the page', async () => {
    const tab = await open(await fragmentOf(oneGaussian()));
    tab.page.removeAllListeners('console');
    const outcome = await tab.page.evaluate(async () => {
      const violation = new Promise((resolve) => addEventListener('securitypolicyviolation', resolve));
      document.head.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }));
      return [window.ran ?? false, window.ran || (await violation).effectiveDirective];
    });
    expect(outcome).toEqual([false, 'script-src-elem']);
  });

  test('a run goes on when the GPU process crashes, and so does the next', async () => {
    const experiment = { ...oneGaussian(), estimators: ['dreg'], K: [256], replicates: 80_000 };
    const tab = await open(await fragmentOf(experiment));
    await tab.until('ready');
    await tab.page.click('.action');
    await tab.page.waitForFunction(() => document.querySelector('progress')?.value > 0);
    await (await tab.page.browser().target().createCDPSession()).send('Browser.crashGpuProcess');
    await tab.until('finished');
    expect(await tab.text('main')).toContain('The GPU device was lost, and the run went on');
    const figures = await tab.cells('figures');
    await tab.page.click('.action');
    await tab.until('finished');
    expect(await tab.text('.adapter')).toMatch(/^WebGPU on \w/);
    expect(await tab.text('main')).not.toContain('was lost');
    expect(await tab.cells('figures')).toEqual(figures);
  });

  test('long work waits to be asked, streams in with tightening intervals, and stops', async () => {
    const tab = await open(await fragmentOf({ ...presetExperiment('rainforth'), replicates: 1e8 }));
    await tab.until('ready');
    await tab.page.click('.action');
    const widthAfter = async (replicates) => {
      await tab.page.waitForFunction(
        (least) => 1e8 * document.querySelector('progress').value >= least,
        {},
        replicates,
      );
      const [low, high] = (await tab.cells('figures'))[0][5].split(' to ').map(Number);
      return { width: high / low, replicates: await tab.page.$eval('progress', ({ value }) => 1e8 * value) };
    };
    const early = await widthAfter(8);
    expect((await widthAfter(8 * early.replicates)).width).toBeLessThan(early.width);
    await tab.page.click('.action');
    await tab.until('stopped');
    expect(await tab.text('.status')).toMatch(/^Stopped at [\d,]+ of 100,000,000/);
    expect(await tab.cells('figures')).toHaveLength(66);
  });

  test("a shared model runs, and its author's text stays text", async () => {
    const label = '<img src=x onerror=alert(1)>';
    const tab = await open(await fragmentOf({ ...oneGaussian(), estimators: [{ id: 'iwae', label }], replicates: 64 }));
    await tab.until('ready');
    await tab.page.click('.action');
    await tab.until('finished');
    expect((await tab.cells('slopes'))[0][0]).toBe(label);
    expect(await tab.page.$('img')).toBeNull();
  });

  test('a typed estimator runs like a built-in one, is tested for bias, and travels in the link', async () => {
    const tab = await open(
      await fragmentOf({ ...presetExperiment('tucker'), estimators: ['stl'], K: [4, 16], replicates: 500 }),
    );
    await tab.until('finished');
    await tab.page.click('.add');
    await tab.until('finished');
    expect((await tab.cells('slopes')).map((cells) => cells[2])).toEqual(['biased at K = 4 to 16', 'none found']);
    await tab.type('path', 'sqrt(ww)');
    await tab.until('failed');
    expect(await tab.text('.problem')).toContain('The path formula of "Mine 1", column 6');
    await tab.type('path', 'softmax(logW)');
    await tab.until('finished');
    const rows = await tab.cells('figures');
    expect(rows.slice(2).map((cells) => cells.slice(1))).toEqual(rows.slice(0, 2).map((cells) => cells.slice(1)));

    const second = await open(await tab.copyLink());
    await second.until('reported');
    expect(await second.page.$eval('[name="path"]', ({ value }) => value)).toBe('softmax(logW)');
    expect(await second.cells('figures')).toEqual(rows);
    expect(await second.text('.histograms')).toContain('Rerun');
  });

  test('an axis can be added, and cut either way', async () => {
    const tab = await open(
      await fragmentOf({ ...presetExperiment('tucker'), estimators: ['dreg-alpha'], K: [2, 8], replicates: 200 }),
    );
    await tab.until('finished');
    await tab.page.select('[name="axis"]', 'option alpha');
    await tab.until('finished');
    const along = await tab.cells('figures');
    expect(along.map((cells) => cells[1])).toEqual(['0', '0.25', '0.5', '0.75', '1']);
    expect(await tab.page.$$eval('.strip', (strips) => strips.length)).toBe(10);
    await tab.page.click('button[value="K"]');
    await tab.page.select('[name="fixed"]', '0.25');
    expect((await tab.cells('figures'))[1]).toEqual(along[1].with(1, '8'));
  });

  test('estimators that do not apply are disabled, with the reason', async () => {
    const tab = await open(await fragmentOf({ ...presetExperiment('le'), replicates: 32 }));
    await tab.until('finished');
    const isDisabled = (id) => tab.page.$eval(`input[value="${id}"]`, ({ disabled }) => disabled);
    expect([await isDisabled('dreg'), await isDisabled('reinforce-loo')]).toEqual([true, false]);
    expect(await tab.text('.reason')).toContain('"z" is discrete');
  });

  test('a race shows its standings, measures SNR at a checkpoint, and travels in a link', async () => {
    const race = { ...presetExperiment('race-mixture'), estimators: ['rws', 'sleep'], steps: 32 };
    const tab = await open(await fragmentOf(race));
    await tab.until('ready');
    await tab.page.click('.action');
    await tab.until('finished');
    const standings = await tab.cells('standings');
    expect(standings.map(([name]) => name).sort()).toEqual(['RWS', 'Sleep']);
    await tab.page.select('[name="checkpoint"]', '32');
    await tab.page.waitForSelector('.probe[data-status="finished"]', { timeout: 120_000 });
    expect(await tab.cells('figures')).toHaveLength(18);

    const second = await open(await tab.copyLink());
    await second.until('reported');
    expect(await second.cells('standings')).toEqual(standings);
    await second.page.click('.action');
    await second.until('finished');
    expect(await second.text('.status')).toContain('It reproduces');
  });

  test('a problem can be fitted and advised on, and each study is kept while another is shown', async () => {
    const tab = await open(await fragmentOf({ ...presetExperiment('eight-schools'), replicates: 64 }));
    await tab.until('finished');
    await tab.page.click('nav [name="fit"]');
    await tab.until('finished');
    const posterior = await tab.cells('posterior');
    expect(posterior[0].slice(0, 2)).toEqual(['mu', expect.stringMatching(/^4\.[34]/)]);
    const fitLink = await tab.copyLink();

    await tab.page.click('nav [name="advise"]');
    await tab.type('budget', '8');
    await tab.until('finished');
    const advice = await tab.text('.advice');
    expect(advice).toMatch(/^Use DReG with K = \d and M = \d\./);
    await tab.page.waitForFunction(() => document.querySelector('.copy').textContent === 'Copy link');
    const adviceLink = await tab.copyLink();
    await tab.page.click('nav [name="fit"]');
    expect(await tab.cells('posterior')).toEqual(posterior);

    const second = await open(fitLink);
    await second.until('reported');
    expect(await second.cells('posterior')).toEqual(posterior);
    const third = await open(adviceLink);
    await third.until('reported');
    expect(await third.text('.advice')).toBe(advice);
  });

  test('a damaged link or a faulty program gets a message', async () => {
    const damaged = await open('#v1.AAAA');
    await damaged.until('failed');
    expect(await damaged.text('.problem')).toContain('damaged or cut short');
    const faulty = await open(await fragmentOf({ model: { source: 'parameters { real z }' } }));
    await faulty.until('ready');
    await faulty.page.click('.action');
    await faulty.until('failed');
    expect(await faulty.text('.problem')).toContain('Line 1, column 21');
  });
});

describe('without WebGPU', () => {
  const open = usePage({ hasWebGpu: false });

  test('it runs on the CPU and says so', async () => {
    const tab = await open(await fragmentOf({ ...presetExperiment('eight-schools'), replicates: 64 }));
    await tab.until('finished');
    expect(await tab.text('.adapter')).toBe('CPU (f64), as this browser has no WebGPU');
    expect(await tab.cells('figures')).toHaveLength(54);
  });

  test('a long run, which other threads take over, gives the numbers of one thread', async () => {
    const experiment = { ...presetExperiment('rainforth'), K: [4, 256], replicates: 8_000 };
    const tab = await open(await fragmentOf(experiment));
    await tab.until('finished');
    const means = ({ gradients }) => gradients.map(({ mean }) => mean);
    expect(relativeError(means(JSON.parse(await tab.save('json'))), means(await run(experiment)))).toBeLessThan(1e-12);
  });
});
