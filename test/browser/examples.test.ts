// Runs the manual's commands as they are written, in a folder with the files that they name.
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { CLI, useFolder } from '../support/command.ts';
import { barImages, oneGaussian } from '../support/problems.ts';

const { folder, write } = useFolder();
const example = (name) => readFileSync(`docs/examples/${name}`, 'utf8');
const { data } = JSON.parse(example('experiment.json'));
const table = ['x,y', ...data.x.map((x, row) => `${x},${data.y[row]}`)].join('\n');
cpSync('docs/examples', join(folder, 'docs/examples'), { recursive: true });
for (const name of ['model.stan', 'models/regression.stan']) write(name, example('regression.stan'));
for (const name of ['data.csv', 'rows.csv']) write(name, table);
write('data.json', data);
write('sizes.json', { N: data.N });
write('big.json', oneGaussian());
writeFileSync(join(folder, 'train-images-idx3-ubyte.gz'), gzipSync(barImages(64)));

// This stands in for npx, and keeps the runs short.
write(
  'bin/npx',
  `#!/bin/sh
  shift
  case "$*" in
    "run vae"*) short="--steps 1 --images train-images-idx3-ubyte.gz" ;;
    "run rainforth"* | "run smc-le" | *--checkpoint*) short="--replicates 16" ;;
    "run race-gaussian"*) short="--seeds 1 --estimators dreg" ;;
    advise*) short="--budget 2 --estimators dreg" ;;
  esac
  case "$1" in run | fit | advise) short="$short --backend cpu" ;; esac
  exec "${process.execPath}" "${CLI}" "$@" $short`,
);

const lines = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .flatMap((path) => readFileSync(path, 'utf8').match(/^(parallel )?npx estimator-lab [^#\n]*[^#\s]/gm) ?? []);

test.each([...new Set(lines)])('%s', async (line) => {
  const script = `chmod +x bin/npx; PATH="$PWD/bin:$PATH"; ${line}`;
  const { stdout } = await promisify(execFile)('sh', ['-c', script], { cwd: folder });
  expect(stdout === '').toBe(line.includes('--shard'));
});
