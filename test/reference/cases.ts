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
  const sizes = {
    D,
    N: data.y?.length,
    J: data.y?.length,
    C: phi.logits?.length,
    P: data.x?.length,
    H: phi.encB?.length,
  };
  return {
    model: program(model.replace('-full-rank', '')),
    guide: model.endsWith('full-rank') ? 'full-rank' : 'mean-field',
    data: { ...sizes, ...data },
    values: { ...theta, ...phi },
  };
}

/** The estimator that a case lists under `name`. */
export function estimatorOf(name, { dregAlpha, renyiAlpha, ovisGamma, ciwaeBeta, groups }) {
  const options = {
    'dreg-alpha': { alpha: dregAlpha },
    'vr-iwae': { renyi: renyiAlpha },
    'vr-iwae-dreg': { renyi: renyiAlpha },
    ovis: { gamma: ovisGamma },
    'ovis-gamma0': { id: 'ovis', gamma: 0 },
    'ovis-gamma1': { id: 'ovis', gamma: 1 },
    ciwae: { beta: ciwaeBeta },
    miwae: { groups },
    piwae: { groups },
  };
  return { id: name, label: name, ...options[name] };
}
