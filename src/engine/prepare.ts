import { InputError } from '../errors.ts';
import type { Region } from '../ir/hoist.ts';
import { compileToJavaScript } from '../ir/javascript.ts';
import { type Node, Source } from '../ir/node.ts';
import type { Output } from '../ir/schedule.ts';
import { ProgramError } from '../lang/syntax.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { sum } from '../math/arrays.ts';
import { type Sampler, scheduleWithinLimits } from './sampler.ts';

/** Everything about a batch of examples that does not depend on the noise, worked out in f64. */
export interface Prepared {
  /** The shared region, then one region for each example. */
  readonly values: Float64Array;
  /** The mean of the examples' offsets, which backends leave out of the log weights that they report. */
  readonly offset: number;
  /** The first example's own offset. */
  readonly firstOffset: number;
  /** The mean of the examples' log evidence, where it has a closed form, and otherwise NaN. */
  readonly logEvidence: number;
}

type Totals = [offset: number, logEvidence: number];

export function regionOf({ shared, perExample }: Sampler, values: Float64Array, example: number): Float64Array {
  const start = shared.size + example * perExample.size;
  return values.subarray(start, start + perExample.size);
}

/** A function that fills a region for one example, makes its checks, and returns those totals that belong there. */
function compileRegion(sampler: Sampler, region: Region): (example: number, values: Float64Array) => Totals {
  const { g, bindings } = sampler.model;
  const belongs = (node: Node): boolean => (node.sources & Source.example) === region.input.sources;
  const checks = sampler.fixedChecks.filter((check) => belongs(check.failures));
  const totals = [sampler.offset, sampler.logEvidence ?? g.real(Number.NaN)].map((node) =>
    belongs(node) ? node : g.real(0),
  );
  const reported = [...checks.map((check) => check.failures), ...totals];
  const report = g.input(reported.length);
  const statements = scheduleWithinLimits([
    ...region.writes.map((write): Output => ({ ...write, target: region.input, mode: 'set' })),
    ...reported.map((value, at): Output => ({ loops: [], at: g.int(at), value, target: report, mode: 'set' })),
  ]);
  const routine = compileToJavaScript(statements, [region.input, report, ...bindings.map(({ input }) => input)]);
  const results = new Float64Array(reported.length);
  return (example, values) => {
    const arrays = bindings.map(({ input, values: all }) =>
      input.sources & Source.example ? all.subarray(example * input.size, (example + 1) * input.size) : all,
    );
    routine(values, results, ...arrays);
    const where = region === sampler.perExample ? `in example ${example + 1}, ` : '';
    const failed = checks.find((_, n) => results[n] > 0);
    if (failed) throw new ProgramError(failed.place, where + failed.problem);
    const offset = results[checks.length];
    if (!Number.isFinite(offset))
      throw new InputError(`With this data and these values, ${where}the log weight is not finite.`);
    return [offset, results[checks.length + 1]];
  };
}

/** `batch` lists examples by their place in the experiment. */
export function prepare(sampler: Sampler, batch: readonly number[]): Prepared {
  const size = sampler.shared.size + batch.length * sampler.perExample.size;
  if (size > LIMITS.preparedValues) {
    const limit = formatCount(LIMITS.preparedValues);
    throw new InputError(
      `The batch needs ${formatCount(size)} prepared values; the limit is ${limit}. Lower "batchSize".`,
    );
  }
  const values = new Float64Array(size);
  const shared = compileRegion(sampler, sampler.shared)(0, values);
  const fillExample = compileRegion(sampler, sampler.perExample);
  const own = batch.map((example, place) => fillExample(example, regionOf(sampler, values, place)));
  const [offset, logEvidence] = shared.map((total, n) => total + sum(own.map((totals) => totals[n])) / batch.length);
  return { values, offset, firstOffset: shared[0] + own[0][0], logEvidence };
}
