import { TARGETS } from '../estimators/catalogue.ts';
import {
  formatEnvironment,
  formatFigure,
  formatMean,
  formatRange,
  formatSigned,
  formatSnr,
  SIDE_NAMES,
  UNDEFINED,
} from '../experiment/format.ts';
import type { Result } from '../experiment/result.ts';
import { formatCount } from '../limits.ts';
import type { Interval } from '../studies/estimate.ts';
import type { GradientRow, ParameterRow, SlopeRow } from '../studies/tables.ts';

type Column = readonly string[];

/** Labels come from files and links, and must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, '\uFFFD');
}

/** Lays columns side by side, and starts again below, with the first one repeated, when they would not fit. */
function layOut([first, ...rest]: readonly Column[], width: number): string {
  const pad = (column: Column): string[] => {
    const longest = Math.max(...column.map((cell) => cell.length));
    return column.map((cell) => cell.padStart(longest + 2));
  };
  const blocks = [pad(first)];
  for (const [n, column] of rest.map(pad).entries()) {
    if (n > 0 && blocks[blocks.length - 1][0].length + column[0].length > width) blocks.push(pad(first));
    blocks.push((blocks.pop() as string[]).map((line, row) => line + column[row]));
  }
  return blocks.map((lines) => lines.map((line) => line.trimEnd()).join('\n')).join('\n\n');
}

/** A figure with the wider side of its interval, in a cell of fixed width so that figures line up. */
function withMargin(text: string, value: number | null, interval: Interval | null): string {
  const margin = value && interval ? Math.max(value - interval[0], interval[1] - value) / value : undefined;
  return `${text} ${(margin === undefined ? '' : `±${Math.ceil(100 * margin)}%`).padStart(4)}`;
}

function slopeCells(row: SlopeRow): string[] {
  const margin = row.interval ? `±${((row.interval[1] - row.interval[0]) / 2).toFixed(3)}` : UNDEFINED;
  return [formatSigned(row.slope), margin, formatRange(row), formatSigned(row.theory, 1)];
}

function parameterTables(result: Result, { name, side }: ParameterRow, width: number): string[] {
  const Ks = result.experiment.K;
  const slopes = result.slopes.filter(({ parameter }) => parameter === name);
  const curves = slopes.map((slope) => ({
    slope,
    rows: result.gradients.filter(({ parameter, estimator }) => parameter === name && estimator === slope.estimator),
  }));
  const cells = (rows: readonly GradientRow[], cell: (row: GradientRow) => string): string[] =>
    Ks.map((K) => rows.filter((row) => row.K === K).map(cell)[0] ?? '');
  // Most estimators share their θ gradient, and one column then serves them all.
  const distinct = new Map<string, { labels: string[]; snr: string[]; variance: string[] }>();
  for (const { slope, rows } of curves) {
    const snr = [
      rows[0]?.target ?? '',
      ...cells(rows, (row) => withMargin(formatSnr(row), row.snr, row.snrInterval)),
      '',
      ...slopeCells(slope),
    ];
    const variance = cells(rows, (row) =>
      withMargin(formatFigure(row.totalVariance), row.totalVariance, row.totalVarianceInterval),
    );
    const key = side === 'theta' ? JSON.stringify([snr, variance]) : slope.estimator;
    distinct.set(key, { labels: [...(distinct.get(key)?.labels ?? []), slope.estimator], snr, variance });
  }
  const columns = [...distinct.values()];
  const K = Ks.map(String);
  return [
    `SNR of the gradient in ${name} (${SIDE_NAMES[side]})`,
    layOut(
      [
        ['K', 'target', ...K, '', 'slope', '95%', 'over K', 'theory'],
        ...columns.map(({ labels, snr }) => [labels.join(', '), ...snr]),
      ],
      width,
    ),
    `Total variance of the gradient in ${name}`,
    layOut([['K', ...K], ...columns.map(({ labels, variance }) => [labels.join(', '), ...variance])], width),
  ];
}

function boundsTable({ bounds, ess, experiment }: Result, width: number): string {
  const objectives = [...new Set(bounds.map(({ objective }) => objective))];
  const columns = objectives.map((name) => [
    name,
    ...bounds.filter(({ objective }) => objective === name).map(formatMean),
  ]);
  return layOut([['K', ...experiment.K.map(String)], ...columns, ['ESS', ...ess.map(formatMean)]], width);
}

export function formatReport(result: Result, width: number): string {
  const { replicates, experiment, timing, environment, gradients } = result;
  const targets = [...new Set(gradients.map(({ target }) => target))].map(
    (target) => `  ${target}: ${TARGETS[target]}`,
  );
  const of = replicates < experiment.replicates ? ` of ${formatCount(experiment.replicates)}` : '';
  const rate = `${formatCount(Number(timing.samplesPerSecond.toPrecision(3)))} samples a second`;
  return [
    ...result.parameters
      .toSorted((a, b) => a.side.localeCompare(b.side))
      .flatMap((parameter) => parameterTables(result, parameter, width)),
    'Bounds on the log evidence, and the effective sample size (± one standard error)',
    boundsTable(result, width),
    [
      '± is a 95% interval. "<" is an upper bound, where the signal is not resolved. Compare SNRs only within a target:',
      ...targets,
    ].join('\n'),
    `${formatCount(replicates)}${of} replicates, seed ${experiment.seed}, in ${timing.seconds.toFixed(2)} s (${rate}). ${formatEnvironment(environment)}.`,
  ].join('\n\n');
}
