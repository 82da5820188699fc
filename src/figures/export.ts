// What the page and the command both save.

import Papa from 'papaparse';
import { InputError } from '../errors.ts';
import { formatEnvironment } from '../experiment/format.ts';
import type { SummaryOf } from '../experiment/summaries/index.ts';
import type { Study } from '../experiment/types.ts';
import type { Shared } from '../sharing/link.ts';
import type { FitTables } from '../studies/fit/tables.ts';
import { panelsOf } from './panels.ts';
import { drawPanels } from './svg.ts';

/** Pixels of a PNG for each unit of its SVG. */
export const PNG_SCALE = 3;

/** The study's main charts, as they are picked in `view`. */
export function plotOf(shown: Shared): ReturnType<typeof drawPanels> {
  const { experiment, summary } = shown;
  if (!summary) throw new InputError('There is no result to plot yet.');
  return drawPanels(
    panelsOf(shown),
    `Seed ${experiment.seed}. Bands are 95% intervals. Estimator Lab ${summary.environment.version}, ${formatEnvironment(summary.environment)}.`,
  );
}

const MAIN_TABLES: { readonly [Name in Study]: (summary: SummaryOf[Name]) => readonly object[] } = {
  snr: ({ gradients }) => gradients,
  train: ({ runs, curves }) =>
    runs?.flatMap(({ estimator, K, learningRate, seed, trace }) =>
      trace.map((row) => ({ estimator, K, learningRate, seed, ...row })),
    ) ?? curves,
  fit: ({ posterior }) => posterior,
  advise: ({ candidates }) => candidates,
  cavi: ({ steps, latents, elbo, quadratureErrors }) =>
    steps.map(({ latent, mean, sd }, n) => ({
      update: n + 1,
      latent: latents[latent - 1],
      mean,
      sd,
      elbo: elbo[n],
      quadratureError: quadratureErrors[n],
    })),
  vae: ({ layers, readings }) => (layers.length > 0 ? layers : readings),
  mechanism: ({ estimates, samples }) =>
    estimates.flatMap(({ estimator, path, score }) =>
      samples.flatMap(({ at, weight }, k) =>
        [0, 1].map((axis) => ({
          estimator,
          sample: k + 1,
          axis: axis + 1,
          at: at[axis],
          weight,
          path: path[k][axis],
          score: score[k][axis],
        })),
      ),
    ),
};

/** Text that a spreadsheet would take for a formula gets an apostrophe first. */
function asCsv(fields: string[], data: unknown[][]): string {
  return `${Papa.unparse({ fields, data }, { newline: '\n', escapeFormulae: /^\s*[=+\-@\t\r]/ })}\n`;
}

/** The study's main table, with a row for each observation. An interval becomes two columns. */
export function tableOf<Name extends Study>({ experiment, summary }: Shared): string {
  if (!summary) throw new InputError('There is no result to tabulate yet.');
  const cellsOf = ([name, value]: [string, unknown]): [string, unknown][] => {
    if (!name.endsWith('Interval')) return Array.isArray(value) ? [] : [[name, value]];
    return ['Low', 'High'].map((end, n) => [name.replace('Interval', end), Array.isArray(value) ? value[n] : null]);
  };
  const rows = MAIN_TABLES[experiment.study as Name](summary as SummaryOf[Name]).map((row) =>
    Object.fromEntries(Object.entries(row).flatMap(cellsOf)),
  );
  const fields = Object.keys(rows[0] ?? {});
  return asCsv(
    fields,
    rows.map((row) => fields.map((field) => row[field])),
  );
}

export function drawsAsCsv({ posterior, draws }: Pick<FitTables, 'posterior' | 'draws'>): string {
  return asCsv(
    posterior.map(({ name }) => name),
    draws as number[][],
  );
}
