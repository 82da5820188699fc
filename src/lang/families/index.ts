// The distributions. Densities keep every normalising constant, because the bounds estimate the log evidence.
import { CONTINUOUS } from './continuous.ts';
import { DISCRETE } from './discrete.ts';
import type { Family } from './family.ts';
import { MULTIVARIATE } from './multivariate.ts';
import { REGRESSIONS } from './regressions.ts';

export const FAMILIES: Readonly<Record<string, Family>> = {
  ...CONTINUOUS,
  ...DISCRETE,
  ...MULTIVARIATE,
  ...REGRESSIONS,
};
