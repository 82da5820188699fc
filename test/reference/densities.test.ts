// Values and derivatives against mpmath. densities.py makes the table.
import { describe, expect, test } from 'vitest';
import { FAMILIES } from '../../src/lang/families/index.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { densityAt } from '../support/problems.ts';
import table from './densities.json';

const { cpu, gpu } = useBackends();

test('the table has every distribution', () => {
  const used = Object.keys(table)
    .join()
    .match(/\w+(?=_lp[dm]f)/g);
  expect(Object.keys(FAMILIES).filter((name) => !used.includes(name))).toEqual([]);
});

describe.each([cpu, gpu])('on $name', (backend) => {
  test.each(Object.entries(table))('%s', async (expression, points) => {
    for (const { k, z, value, slopes } of points) {
      const source = `data { array[${k.length}] int k; } parameters { vector[${z.length}] z; } model { target += ${expression}; }`;
      const got = await densityAt(backend, { model: { source }, data: { k } }, z);
      expect(relativeError(got.value, value), `value at ${k} ${z}`).toBeLessThan(backend.f64 ? 1e-10 : 1e-4);
      expect(relativeError(got.slopes, slopes), `slopes at ${k} ${z}`).toBeLessThan(backend.f64 ? 1e-9 : 1e-4);
    }
  });
});
