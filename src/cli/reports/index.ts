import { formatEnvironment } from '../../experiment/format.ts';
import type { MeasureId } from '../../experiment/measures.ts';
import { isResultOf, type Result } from '../../experiment/result.ts';
import {
  ascentSheet,
  candidatesSheet,
  comparisonSheet,
  estimatesSheet,
  factorsSheet,
  fitFacts,
  formatChoice,
  layersSheet,
  likelihoodNote,
  likelihoodsSheet,
  onExamples,
  posteriorSheet,
  type Sheet,
  standingsSheet,
  UPDATE_NAMES,
} from '../../experiment/sheets.ts';
import type { Study } from '../../experiment/types.ts';
import { formatCount } from '../../limits.ts';
import { groupBy, range } from '../../math/arrays.ts';
import { seedsOf } from '../../studies/train/tables.ts';
import { layOut, wrap } from '../terminal.ts';
import { snrReport } from './snr.ts';

const RACE_KEY = '± is a 95% interval over seeds. "level" means that it cannot be told from the leader.';

function table(title: string, { headings, rows }: Sheet, width: number): string {
  const columns = headings.map((heading, column) => [heading, ...rows.map((row) => row[column])]);
  return `${title}\n\n${layOut(columns, width)}`;
}

function trainReport(result: Result<'train'>, width: number): string[] {
  const { standings, steps, experiment } = result;
  const [best, others] = [true, false].map((isBest) =>
    standingsSheet(standings).rows.filter((_, n) => standings[n].best === isBest),
  );
  const { headings } = standingsSheet(standings);
  const done = `${formatCount(steps)}${steps < experiment.steps ? ` of ${formatCount(experiment.steps)}` : ''} steps`;
  return [
    table(`After ${done}, each at its best learning rate`, { headings, rows: best }, width),
    ...(others.length > 0 ? [table('The other learning rates', { headings, rows: others }, width)] : []),
    `The bound has K = ${formatCount(experiment.yardstickK)}, on fresh noise${onExamples(result, result.progress < 1 ? 'trace' : 'final')}. There are ${seedsOf(experiment).length} seeds.\n${RACE_KEY}`,
  ];
}

function fitReport(result: Result<'fit'>, width: number): string[] {
  if (result.quality === null) return [];
  const facts = fitFacts(result).map(([name, text]) => `${name}: ${text}`);
  return [table('The importance-weighted posterior', posteriorSheet(result), width), facts.join('\n')];
}

function adviseReport({ recommendation, reason, candidates, standings }: Result<'advise'>, width: number): string[] {
  if (!recommendation) return [];
  return [
    `${formatChoice(recommendation)}\n${wrap(reason)}`,
    table(
      'Variance of the guide’s gradient for the same time, against the quietest',
      candidatesSheet(candidates),
      width,
    ),
    table('The race, with the same time for each', standingsSheet(standings.filter(({ best }) => best)), width),
    RACE_KEY,
  ];
}

function caviReport(result: Result<'cavi'>, width: number): string[] {
  const { latents, elbo, comparison, updates } = result;
  const sweepEnds = range(Math.floor(elbo.length / latents.length)).map((sweep) => (sweep + 1) * latents.length);
  return [
    table(`The ELBO after each sweep, with ${UPDATE_NAMES[updates]}`, ascentSheet(result, sweepEnds), width),
    table('The factors', factorsSheet(result), width),
    ...(comparison.length > 0
      ? [table('Side by side (± one standard error)', comparisonSheet(result, range(latents.length)), width)]
      : []),
  ];
}

function vaeReport(result: Result<'vae'>, width: number): string[] {
  const totals = groupBy(
    result.layers.filter(({ layer }) => ['encoder', 'decoder'].includes(layer)),
    ({ layer, estimator }) => layer + estimator,
  ).flat();
  return [
    ...(result.likelihoods.length > 0
      ? [table('Auto-encoders', likelihoodsSheet(result), width), wrap(likelihoodNote(result.experiment, result))]
      : []),
    ...(totals.length > 0
      ? [table('Gradients along the first run. The result has each layer too.', layersSheet(totals), width)]
      : []),
  ];
}

function sectionsOf(result: Result<Study>, measures: readonly MeasureId[], width: number): string[] {
  if (isResultOf('snr', result)) return snrReport(result, measures, width);
  if (isResultOf('cavi', result)) return caviReport(result, width);
  if (isResultOf('vae', result)) return vaeReport(result, width);
  if (isResultOf('mechanism', result))
    return [
      table(
        `The gradient in the guide's mean, over ${formatCount(result.replicates)} estimates`,
        estimatesSheet(result),
        width,
      ),
    ];
  if (isResultOf('train', result)) return trainReport(result, width);
  return isResultOf('fit', result) ? fitReport(result, width) : adviseReport(result, width);
}

export function formatReport(result: Result<Study>, measures: readonly MeasureId[], width: number): string {
  const { experiment, timing, environment } = result;
  const rate = `${formatCount(Number(timing.samplesPerSecond.toPrecision(3)))} samples a second`;
  const lead = isResultOf('snr', result) ? `${replicatesOf(result)}, seed` : 'Seed';
  const footer = `${lead} ${experiment.seed}, in ${timing.seconds.toFixed(2)} s (${rate}). ${formatEnvironment(environment)}.`;
  return [...sectionsOf(result, measures, width), footer].join('\n\n');
}

function replicatesOf({ replicates, experiment }: Result): string {
  return `${formatCount(replicates)}${replicates < experiment.replicates ? ` of ${formatCount(experiment.replicates)}` : ''} replicates`;
}
