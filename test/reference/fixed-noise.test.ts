import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../src/estimators/catalogue.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { allCases, estimatorOf, problemOf } from './cases.ts';

const cases = allCases().filter(({ kind }) => kind === 'fixed-noise');

// The references have no case for rws-sleep, which is tested as the mean of its two parts.
const NAMES = [...Object.keys(CATALOGUE).filter((id) => id !== 'rws-sleep'), 'ovis-gamma0', 'ovis-gamma1'];

function caseOf(reference) {
  const { options, eps, classes, sleep } = reference;
  return {
    ...problemOf(reference),
    estimators: NAMES.filter((name) => sleep || name !== 'sleep').map((name) => estimatorOf(name, options)),
    noise: eps,
    tiled: reference.tiled,
    classes: classes?.map((fromZero) => fromZero + 1),
    sleepNoise: sleep?.epsZ.map((latents, k) => [...latents, ...(sleep.epsX ?? sleep.uniformX)[k]]),
  };
}

describe.each(useBackends().all)('$name', (backend) => {
  const tolerance = backend.f64 ? 1e-10 : 1e-4;

  test.each([
    ...cases,
    ...cases.filter(({ model }) => model === 'vae').map((own) => ({ ...own, name: `${own.name}, tiled`, tiled: true })),
  ])('matches $name', async (reference) => {
    const { expected, sleep } = reference;
    const got = await backend.evaluate(caseOf(reference));
    const gradients = { ...expected.gradients, ...(sleep && { sleep: sleep.expected.gradient }) };
    for (const field of ['logW', 'bound', 'ess'])
      expect(relativeError(got[field], expected[field]), field).toBeLessThan(tolerance);
    expect(Object.keys(got.gradients).sort()).toEqual(Object.keys(gradients).sort());
    for (const [id, byParameter] of Object.entries(gradients)) {
      for (const [parameter, want] of Object.entries(byParameter)) {
        const gradient = got.gradients[id][parameter];
        expect(relativeError(gradient, want), `${id} in ${parameter}`).toBeLessThan(tolerance);
        // The measure above cannot see a tiny gradient. In two cases, the reference's own are rounding noise.
        if (backend.f64 && !/posterior|tied/.test(reference.name)) {
          expect(relativeError(gradient, want, 0), `${id} in ${parameter}, unscaled`).toBeLessThan(1e-9);
        }
      }
    }
  });

  test('rws-sleep is half wake and half sleep', async () => {
    const reference = cases.find(({ name }) => name === 'linear-gaussian-d3-k1');
    const { gradients } = await backend.evaluate({ ...caseOf(reference), estimators: ['rws-sleep'] });
    const [wake, sleep] = [reference.expected.gradients.rws.b, reference.sleep.expected.gradient.b];
    expect(
      relativeError(
        gradients['rws-sleep'].b,
        wake.map((value, n) => (value + sleep[n]) / 2),
      ),
    ).toBeLessThan(tolerance);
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
