// Expected values from float64 autodiff in JAX, cross-checked against Pyro and NumPyro. See README.md beside this file.
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

export const loadCase = (name) => JSON.parse(read(`cases/${name}.json`));

export const allCases = () =>
  readdirSync(new URL('cases', import.meta.url)).map((file) => loadCase(file.replace('.json', '')));

export function program(name) {
  const own = `models/${name}.stan`;
  return { source: read(existsSync(new URL(own, import.meta.url)) ? own : `../../src/presets/${own}`) };
}

/** A case's model, data and values, in the form of an experiment. */
export function problemOf({ model, D, data, theta, phi }) {
  return {
    model: program(model),
    data: { D, N: data.y?.length, J: data.y?.length, ...data },
    values: { ...theta, ...phi },
  };
}
