// The chart and the table of a race, which the train and advise studies share.
import { html, type TemplateResult } from 'lit';
import type { Estimator } from '../../src/estimators/estimator.ts';
import { formatReading, type Sheet, YARDSTICK_NAMES } from '../../src/experiment/sheets.ts';
import { groupBy } from '../../src/math/arrays.ts';
import type { Entry, TraceRow, YardstickName } from '../../src/studies/train/tables.ts';
import type { ChartSpec } from '../components/chart-spec.ts';
import { table } from '../components/figure.ts';
import { nameOf, type Pen, pen, penOf, swatch } from '../components/pens.ts';

export type Against = 'step' | 'samples';

/** The name and the pen of each estimator at each K. */
export class Colours {
  constructor(
    private readonly estimators: readonly Estimator[],
    private readonly Ks: readonly number[],
  ) {}

  name(label: string): string {
    const estimator = this.find(label);
    return estimator ? nameOf(estimator) : label;
  }

  label({ estimator, K }: Pick<Entry, 'estimator' | 'K'>): string {
    return this.Ks.length > 1 ? `${this.name(estimator)}, ${K}` : this.name(estimator);
  }

  pen({ estimator: label, K }: Pick<Entry, 'estimator' | 'K'>): Pen {
    const estimator = this.find(label);
    const own = estimator ? penOf(estimator, this.estimators) : pen(0);
    return this.Ks.length > 1 ? { ...own, dash: pen(0, this.Ks.length - 1 - this.Ks.indexOf(K)).dash } : own;
  }

  private find(label: string): Estimator | undefined {
    return this.estimators.find((estimator) => estimator.label === label);
  }
}

/** In nats. Any closer, and the chart would show only noise. */
const LEAST_ROOM = 1;

/** Where the curves end up matters more than their first steep climb, so that is left out unless asked for. */
function floorOf(curves: readonly TraceRow[], name: YardstickName): number | undefined {
  const last = Math.max(...curves.map(({ step }) => step));
  const late = curves.filter(({ step }) => step >= last / 4).flatMap((row) => row[name] ?? []);
  return late.length > 1
    ? Math.min(...late) - Math.max(LEAST_ROOM, (Math.max(...late) - Math.min(...late)) / 2)
    : undefined;
}

export function raceChart(
  curves: readonly TraceRow[],
  name: YardstickName,
  against: Against,
  colours: Colours,
  isWhole = false,
): ChartSpec {
  const rows = against === 'samples' ? curves.filter(({ samples }) => samples > 0) : curves;
  const xLabel = against === 'step' ? 'Step' : 'Samples';
  return {
    description: `${YARDSTICK_NAMES[name]} against ${xLabel.toLowerCase()}. The table below has the final values.`,
    xLabel,
    xs: [...new Set(rows.map((row) => row[against]))].sort((a, b) => a - b),
    logX: against === 'samples',
    logY: name === 'kl',
    isContinuous: true,
    floor: name === 'kl' || isWhole ? undefined : floorOf(curves, name),
    curves: groupBy(rows, ({ estimator, K }) => `${K} ${estimator}`)
      .map((own) => ({
        label: colours.label(own[0]),
        pen: colours.pen(own[0]),
        points: own.map((row) => ({
          x: row[against],
          y: row[name],
          interval: row[`${name}Interval`],
          text: formatReading(row, name),
        })),
      }))
      // The standings change as a race runs, and the order of the lines should not.
      .sort((a, b) => a.label.localeCompare(b.label)),
  };
}

/** A sheet whose rows each belong to an estimator at a K. */
export function entryTable(
  name: string,
  { headings, rows }: Sheet,
  entries: readonly Pick<Entry, 'estimator' | 'K'>[],
  colours: Colours,
): TemplateResult {
  const named = rows.map(([label, ...cells], n) => [
    html`${swatch(colours.pen(entries[n]))} ${colours.name(label)}`,
    ...cells,
  ]);
  return table(name, headings, named);
}
