// Each limit of the manual's first rows, just inside and just past it, in a command whose memory and time are capped.
import { constants, deflateRawSync, deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openLink, presetExperiment } from '../../src/index.ts';
import { command, useFolder } from '../support/command.ts';
import { oneGaussian } from '../support/problems.ts';

const { write } = useFolder();
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';
const once = { estimators: ['iwae'], K: [1], replicates: 1 };

async function runCapped(input, megabytes, seconds) {
  const env = { NODE_OPTIONS: `--max-old-space-size=${megabytes} --import=${encodeURI(REPORT_PEAK)}` };
  const argument = typeof input === 'string' ? input : write('experiment.json', input);
  const outcome = await command(['run', argument, '--backend', 'cpu'], {
    env,
    timeout: 1000 * seconds,
    killSignal: 'SIGKILL',
  });
  expect(Number(/peak (\d+)/.exec(outcome.stderr)?.[1]) / 1024, outcome.stderr).toBeLessThan(megabytes);
  return outcome;
}

const program = (source, data = {}) => ({ ...once, model: { source }, data });
const standard = (body) => `parameters { real z; } model { z ~ std_normal(); ${body} }`;
const filter = (T, K) => ({
  ...presetExperiment('smc-le'),
  ...once,
  axis: undefined,
  estimators: ['aesmc'],
  K: [K],
  data: { T, x: new Array(T).fill(0) },
});
const linkOf = (bytes) => {
  const json = JSON.stringify({ experiment: { ...oneGaussian(), ...once } });
  return `#v1.${deflateSync(json.padEnd(bytes)).toString('base64url')}`;
};
// The guide has two values, which count too.
const withData = (values) =>
  program(`data { int N; vector[N] y; } ${standard('y ~ normal(z, 1);')}`, {
    N: values - 3,
    y: new Array(values - 3).fill(0),
  });

test.each([
  ['K', 1_048_576, (K) => ({ ...oneGaussian(), ...once, K: [K] })],
  ['particles', 65_536, (K) => filter(3, K)],
  ['latents', 2_048, (D) => program(`parameters { vector[${D}] z; } model { z ~ std_normal(); }`)],
  ['steps of a sequence', 10_000, (T) => filter(T, 2)],
  ['data values', 20_000_000, withData, 2_500],
  ['program text', 262_144, (bytes) => program(standard('').padEnd(bytes))],
  ['nesting', 200, (depth) => program(standard(`target += ${'('.repeat(depth)}z${')'.repeat(depth)};`))],
  ['a link', 4_000_000, linkOf],
])('%s: %i works, and one more is refused', async (_, limit, inputAt, megabytes = 400) => {
  const within = await runCapped(inputAt(limit), megabytes, 120);
  expect(within.status, within.stderr).toBe(0);
  const past = await runCapped(inputAt(limit + 1), megabytes, 30);
  expect([past.status, past.stderr]).toEqual([2, expect.stringContaining(limit.toLocaleString('en-US'))]);
});

const tripling = Array.from(
  { length: 14 },
  (_, n) => `real f${n + 1}(real a) { return f${n}(a + 1) * f${n}(a - 2) * f${n}(a * 3); }`,
);

test.each([
  [
    'a loop that is written out',
    standard('for (n in 1:2000000000) { vector[n] v = rep_vector(z, n); target += v[n]; }'),
  ],
  [
    'loops within loops',
    standard('for (a in 1:100000) for (b in 1:100000) for (c in 1:100000) target += sin(z * a + b + c);'),
  ],
  ['a function that calls itself', `functions { real f(real a) { return f(a + 1); } } ${standard('target += f(z);')}`],
  [
    'functions that triple at each level',
    `functions { real f0(real a) { return sin(a); } ${tripling.join(' ')} } ${standard('target += f14(z);')}`,
  ],
  ['a loop without end', standard('while (1) target += z;')],
])('%s is refused', async (_, source) => {
  const { status, stderr } = await runCapped(program(source), 1_000, 30);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/limit|not supported|calls itself/)]);
});

test('a link that unpacks to four gigabytes is refused', async () => {
  // Blocks that end on a byte can be repeated, so the gigabytes never have to exist here either.
  const block = deflateRawSync(Buffer.alloc(2 ** 24, ' '), { finishFlush: constants.Z_FULL_FLUSH });
  const link = `#v1.${Buffer.concat([Buffer.of(0x78, 0x9c), ...new Array(256).fill(block)]).toString('base64url')}`;
  const before = process.resourceUsage().maxRSS;
  await expect(openLink(link)).rejects.toThrow('unpacks to more than the limit of 4,000,000 bytes');
  expect((process.resourceUsage().maxRSS - before) / 1024).toBeLessThan(200);
});
