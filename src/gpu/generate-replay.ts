// Writes the WGSL that the kernels in shaders/replay/ call by name.

import { CONTEXT_FIELDS, type Replay, STATISTIC_FIELDS } from '../estimators/replay.ts';
import type { Node } from '../ir/node.ts';
import type { Statement } from '../ir/schedule.ts';
import { sum } from '../math/arrays.ts';
import { type Access, constants, define, known, printWgsl } from './wgsl.ts';

const CONTEXT: Readonly<Record<(typeof CONTEXT_FIELDS)[number], string>> = {
  sample: 'f32(sample)',
  offset: 'row_values[row_value_at(0u, row, dispatch.largest_k)]',
  K: 'f32(dispatch.end_sample)',
};

/** Where a statistic's groups start among those of a row. */
export function firstGroupOf({ statistics }: Replay, number: number): number {
  return sum(statistics.slice(0, number).map(({ groups }) => groups));
}

/** The numbers that a row keeps for all the groups of all its statistics. */
export function statisticValueCount(replay: Replay): number {
  return STATISTIC_FIELDS.length * firstGroupOf(replay, replay.statistics.length);
}

/** `formulas`, which runs one of a replay's routines for one sample and returns its results. */
export function generateFormulas(replay: Replay, statements: readonly Statement[], results: number): string {
  const read = new Set<number>();
  const statistic: Access = (at) => {
    const number = Math.floor(known(at) / STATISTIC_FIELDS.length);
    read.add(number);
    return `statistic${number}.${STATISTIC_FIELDS[known(at) % STATISTIC_FIELDS.length]}`;
  };
  const inputs = new Map<Node, Access>([
    [replay.logWeight, () => 'row_values[row_value_at(0u, row, sample)]'],
    [replay.context, (at) => CONTEXT[CONTEXT_FIELDS[known(at)]]],
    [replay.statisticValues, statistic],
    [replay.results, (at) => `results[${known(at)}]`],
  ]);
  const { code } = printWgsl(statements, inputs);
  const loads = [...read].map(
    (n) =>
      `let statistic${n} = statistic_for(${firstGroupOf(replay, n)}u, ${replay.statistics[n].groups}u, row, sample);`,
  );
  const body = ['var results: array<f32, RESULTS>;', ...loads, code, 'return results;'];
  return `${constants({ RESULTS: results })}\n${define('formulas(row: u32, sample: u32) -> array<f32, RESULTS>', body)}`;
}
