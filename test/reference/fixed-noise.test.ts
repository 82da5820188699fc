import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../src/estimators/catalogue.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { allCases, problemOf } from './cases.ts';

const cases = allCases().filter(({ kind }) => kind === 'fixed-noise');

function estimatorsOf({ options }) {
  return Object.keys(CATALOGUE).map((id) => (id === 'dreg-alpha' ? { id, alpha: options.dregAlpha } : id));
}

describe.each(useBackends().all)('$name', (backend) => {
  const tolerance = backend.f64 ? 1e-10 : 1e-4;

  test.each(cases)('matches $name', async (reference) => {
    const { expected } = reference;
    const got = await backend.evaluate({
      ...problemOf(reference),
      estimators: estimatorsOf(reference),
      noise: reference.eps,
    });
    for (const field of ['logW', 'bound', 'ess'])
      expect(relativeError(got[field], expected[field]), field).toBeLessThan(tolerance);
    for (const id of Object.keys(CATALOGUE)) {
      for (const [parameter, want] of Object.entries(expected.gradients[id])) {
        const gradient = got.gradients[id][parameter];
        expect(relativeError(gradient, want), `${id} in ${parameter}`).toBeLessThan(tolerance);
        // The measure above cannot see a tiny gradient. At the posterior, the reference's own are rounding noise.
        if (backend.f64 && !reference.name.includes('posterior')) {
          expect(relativeError(gradient, want, 0), `${id} in ${parameter}, unscaled`).toBeLessThan(1e-9);
        }
      }
    }
  });

  test.each(cases.filter(({ name }) => /near-one|far/.test(name)))(
    'keeps the digits of 1 - w in $name',
    async (reference) => {
      const got = await backend.evaluate({ ...problemOf(reference), estimators: ['rws-dreg'], noise: reference.eps });
      expect(relativeError(got.gradients['rws-dreg'].b, reference.expected.gradients['rws-dreg'].b, 0)).toBeLessThan(
        1e-4,
      );
    },
  );
});
