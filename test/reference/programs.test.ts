// The compiler against hand-written log weights and their finite differences.
import { describe, expect, test } from 'vitest';
import { range, reshape, sum } from '../../src/math/arrays.ts';
import { useBackends } from '../support/backends.ts';
import { flatten, relativeError } from '../support/compare.ts';
import { normals } from '../support/problems.ts';
import { PROGRAMS } from './programs.ts';

const K = 5;
const STEP = 1e-5;

const shapeOf = (value) => (Array.isArray(value) ? [value.length, ...shapeOf(value[0])] : []);

function finiteDifferences(objective, values) {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => {
      const flat = flatten(value);
      const moved = (n, step) =>
        objective({ ...values, [name]: reshape(flat.with(n, flat[n] + step), shapeOf(value)) });
      const slopes = flat.map((_, n) => (moved(n, STEP) - moved(n, -STEP)) / (2 * STEP));
      return [name, reshape(slopes, shapeOf(value))];
    }),
  );
}

/** Each estimator as the gradient of a surrogate in which the weights are constants. */
function expectedOf({ sample, logP, logQ, theta, phi }, noise) {
  const z = noise.map((row) => sample(row, phi));
  const logW = z.map((latents) => logP(latents, theta) - logQ(latents, phi));
  const raw = logW.map((value) => Math.exp(value - Math.max(...logW)));
  const w = raw.map((value) => value / sum(raw));
  const weighted = (coefficient, term) => (values) => sum(range(K).map((k) => coefficient(k) * term(k, values)));
  const path = (k, moved) => logP(sample(noise[k], moved), theta) - logQ(sample(noise[k], moved), phi);
  const score = (k, moved) => logQ(z[k], moved);
  const inTheta = (coefficient) =>
    finiteDifferences(
      weighted(coefficient, (k, moved) => logP(z[k], moved)),
      theta,
    );
  const inPhi = (coefficient, term) => finiteDifferences(weighted(coefficient, term), phi);
  const [flat, byWeight] = [() => 1 / K, (k) => w[k]];
  const gradients = {
    reparam: { ...inTheta(flat), ...inPhi(flat, (k, moved) => path(k, moved) - score(k, moved)) },
    dreg: { ...inTheta(byWeight), ...inPhi((k) => w[k] ** 2, path) },
    rws: inPhi(byWeight, score),
  };
  return { logW, gradients };
}

const { all } = useBackends();

describe.each(PROGRAMS)('$name', (program) => {
  const noise = normals(3)(1, K, program.draws);
  const { logW, gradients } = expectedOf(program, noise);
  const { source, data, guide, theta, phi } = program;

  test.each(all)('on $name', async (backend) => {
    const got = await backend.evaluate({
      model: { source },
      data,
      guide,
      values: { ...theta, ...phi },
      estimators: Object.keys(gradients),
      noise,
    });
    expect(relativeError(got.logW, logW)).toBeLessThan(backend.f64 ? 1e-12 : 1e-5);
    for (const [id, byParameter] of Object.entries(gradients)) {
      for (const [name, want] of Object.entries(byParameter)) {
        expect(relativeError(got.gradients[id][name], want), `${id} in ${name}`).toBeLessThan(
          backend.f64 ? 1e-6 : 1e-4,
        );
      }
    }
  });
});
