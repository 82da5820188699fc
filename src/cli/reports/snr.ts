import { TARGETS } from '../../estimators/targets.ts';
import {
  formatMean,
  formatMeasured,
  formatParetoK,
  formatRange,
  formatSigned,
  SIDE_NAMES,
} from '../../experiment/format.ts';
import { figureOf, MEASURES, type MeasureId } from '../../experiment/measures.ts';
import type { Result } from '../../experiment/result.ts';
import { axisName } from '../../studies/snr/axis.ts';
import type { CurveRow, GradientRow, MeanRow, ParameterRow, Row, SlopeRow } from '../../studies/snr/tables.ts';
import { objectivesIn } from '../../studies/snr/tables.ts';
import { type Column, layOut } from '../terminal.ts';

/** A figure with the wider side of its interval, padded so that figures line up. */
function cellOf(row: GradientRow, measure: MeasureId): string {
  const figure = figureOf(row, measure);
  const { value, interval } = figure;
  const margin = value && interval ? Math.max(value - interval[0], interval[1] - value) / Math.abs(value) : undefined;
  const mark = measure === 'bias' ? ` ${row.biased ? '*' : ' '}` : '';
  return `${formatMeasured(figure)} ${(margin === undefined ? '' : `±${Math.ceil(100 * margin)}%`).padStart(4)}${mark}`;
}

/** One slope takes several lines. Along an axis, each takes one. */
function slopeCells(rows: readonly SlopeRow[]): string[] {
  const margin = ({ interval }: SlopeRow): string =>
    interval ? `±${((interval[1] - interval[0]) / 2).toFixed(3)}` : '';
  const [row] = rows;
  if (row?.at !== undefined) return ['', ...rows.map((own) => `${formatSigned(own.slope)} ${margin(own)}`)];
  return row ? ['', formatSigned(row.slope), margin(row), formatRange(row), formatSigned(row.theory, 1)] : [];
}

/** The tables that the command prints. Their rows are the values of K, at each value on the axis if there is one. */
class Report {
  private readonly lines: readonly MeanRow[];

  constructor(
    private readonly result: Result,
    private readonly width: number,
  ) {
    this.lines = result.ess;
  }

  gradientTable({ name, side }: ParameterRow, measure: MeasureId): string {
    const { slopes, gradients, experiment } = this.result;
    const hasSlopes = measure === 'snr' && experiment.K.length > 1;
    const labels = new Set(slopes.map(({ estimator }) => estimator));
    // Most estimators share their θ gradient, and one column then serves them all.
    const columns = new Map<string, { labels: string[]; cells: string[] }>();
    for (const label of labels) {
      const isOwn = ({ parameter, estimator }: CurveRow): boolean => parameter === name && estimator === label;
      const rows = gradients.filter(isOwn);
      const figures = this.cells(rows, (row) => cellOf(row, measure));
      const cells = [rows[0]?.target ?? '', ...figures, ...(hasSlopes ? slopeCells(slopes.filter(isOwn)) : [])];
      const key = side === 'theta' ? cells.join() : label;
      if (rows.length > 0) columns.set(key, { labels: [...(columns.get(key)?.labels ?? []), label], cells });
    }
    const headings = [this.heading(), 'target', ...this.labels(), ...(hasSlopes ? this.slopeHeadings() : [])];
    const table = layOut(
      [headings, ...[...columns.values()].map(({ labels, cells }) => [labels.join(', '), ...cells])],
      this.width,
    );
    return `${MEASURES[measure].title} of the gradient in ${name} (${SIDE_NAMES[side]})\n\n${table}`;
  }

  boundsTable(): string {
    const { bounds, ess } = this.result;
    const columns = objectivesIn(bounds).map(
      (name): Column => [
        name,
        ...this.cells(
          bounds.filter(({ objective }) => objective === name),
          formatMean,
        ),
      ],
    );
    const table = layOut([[this.heading(), ...this.labels()], ...columns, ['ESS', ...ess.map(formatMean)]], this.width);
    return `Bounds on the log evidence, and the effective sample size (± one standard error)\n\n${table}`;
  }

  weightLines(): string {
    const { weights, experiment } = this.result;
    const lines = weights.map((row) => {
      const evidence =
        row.logEvidence === null ? '' : ` The exact log evidence is ${Number(row.logEvidence.toFixed(4))}.`;
      return `${experiment.axis ? `At ${axisName(experiment.axis)} = ${row.at}: ` : ''}Pareto k̂ is ${formatParetoK(row)}.${evidence}`;
    });
    return lines.join('\n');
  }

  private heading(): string {
    const { axis } = this.result.experiment;
    return axis ? `${axisName(axis)}, K` : 'K';
  }

  private slopeHeadings(): string[] {
    const { experiment, weights } = this.result;
    return ['', ...(experiment.axis ? weights.map(({ at }) => `${at}, slope`) : ['slope', '95%', 'over K', 'theory'])];
  }

  private labels(): string[] {
    return this.lines.map(({ at, K }) => (at === undefined ? `${K}` : `${at}, ${K}`));
  }

  private cells<Keyed extends Row & { K: number }>(rows: readonly Keyed[], cell: (row: Keyed) => string): string[] {
    const byLine = new Map(rows.map((row) => [`${row.at} ${row.K}`, cell(row)]));
    return this.lines.map(({ at, K }) => byLine.get(`${at} ${K}`) ?? '');
  }
}

export function snrReport(result: Result, measures: readonly MeasureId[], width: number): string[] {
  const { gradients, parameters } = result;
  const report = new Report(result, width);
  const isWorthShowing = ({ name }: ParameterRow, measure: MeasureId): boolean =>
    measure !== 'bias' || gradients.some((row) => row.parameter === name && row.bias !== 0);
  const tables = parameters
    .toSorted((a, b) => a.side.localeCompare(b.side))
    .flatMap((parameter) =>
      measures
        .filter((measure) => isWorthShowing(parameter, measure))
        .map((measure) => report.gradientTable(parameter, measure)),
    );
  const key = [
    '± is a 95% interval. < is an upper bound, where the figure is not resolved. * is a bias found at the 99.9% level, or known.',
    'Compare SNRs only within a target:',
    ...[...new Set(gradients.map(({ target }) => target))].map(
      (target) => `  ${target}: ${TARGETS[target].description}`,
    ),
  ];
  return [...tables, report.boundsTable(), report.weightLines(), key.join('\n')];
}
