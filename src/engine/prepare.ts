import { InputError } from '../errors.ts';
import type { Region, Regions } from '../ir/hoist.ts';
import { type Node, Source } from '../ir/node.ts';
import { listed } from '../ir/outputs.ts';
import { ProgramError } from '../lang/syntax.ts';
import type { Check } from '../lang/translation.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { sum } from '../math/arrays.ts';
import type { Model } from '../model/model.ts';
import { compileOnHost, type Rebinding } from './host.ts';

/** The part of a compiled model that the host runs. */
export interface Prologue {
  readonly model: Model;
  readonly regions: Regions;
  /** The part of the log weight that is the same for every sample of an example. */
  readonly offset: Node;
  /** The ELBO and log p(x), where the log weight is a polynomial in the noise and so has them in closed form. */
  readonly elbo?: Node;
  readonly logEvidence?: Node;
  /** The checks that depend on nothing that changes during a job. */
  readonly fixedChecks: readonly Check[];
}

/** Everything about a batch of examples that does not depend on the noise, worked out in f64. */
export interface Prepared {
  /** The shared region, then one region for each example. */
  readonly values: Float64Array;
  /** The mean of the examples' offsets, which backends leave out of the log weights that they report. */
  readonly offset: number;
  /** The first example's own offset. */
  readonly firstOffset: number;
  /** The first example whose own offset is not finite. */
  readonly brokenExample?: number;
  /** The means of the examples' own, where they have a closed form, and otherwise NaN. */
  readonly elbo: number;
  readonly logEvidence: number;
}

export function regionOf({ shared, perExample }: Regions, values: Float64Array, example: number): Float64Array {
  const start = shared.size + example * perExample.size;
  return values.subarray(start, start + perExample.size);
}

type RegionFiller = (values: Float64Array, example: number, rebinding?: Rebinding) => Float64Array;

/** A function that fills a region for one example, makes its checks, and returns its part of the three totals. */
function compileRegion(
  { model, offset, elbo, logEvidence, fixedChecks }: Prologue,
  region: Region,
  unit: string,
): RegionFiller {
  const { g } = model;
  const belongs = (node: Node): boolean => (node.sources & Source.example) === region.input.sources;
  const checks = fixedChecks.filter((check) => belongs(check.failures));
  const totals = [offset, elbo, logEvidence].map((node = g.real(Number.NaN)) => (belongs(node) ? node : g.real(0)));
  const reported = [...checks.map((check) => check.failures), ...totals];
  const report = g.input(reported.length);
  const routine = compileOnHost(model, [...region.outputs(), ...listed(g, report, reported)], [region.input, report]);
  const results = new Float64Array(reported.length);
  return (values, example, rebinding) => {
    routine([values, results], example, rebinding);
    const failed = checks.find((_, n) => results[n] > 0);
    if (!failed) return results.slice(checks.length);
    throw new ProgramError(failed.place, (region.input.sources ? `${unit} ${example + 1}, ` : '') + failed.problem);
  };
}

/** Compiles a function of a batch, which lists examples by their place in the experiment. */
export function compilePrologue(
  prologue: Prologue,
  unit = 'in example',
): (batch: readonly number[], rebinding?: Rebinding) => Prepared {
  const { regions } = prologue;
  const [fillShared, fillExample] = [regions.shared, regions.perExample].map((region) =>
    compileRegion(prologue, region, unit),
  );
  return (batch, rebinding) => {
    const size = regions.shared.size + batch.length * regions.perExample.size;
    if (size > LIMITS.preparedValues) {
      const limit = formatCount(LIMITS.preparedValues);
      throw new InputError(
        `The examples need ${formatCount(size)} prepared values; the limit is ${limit}. Use fewer, or in an snr study lower "batchSize".`,
      );
    }
    const values = new Float64Array(size);
    const shared = fillShared(values, 0, rebinding);
    const own = batch.map((example, place) => fillExample(regionOf(regions, values, place), example, rebinding));
    const [offset, elbo, logEvidence] = shared.map(
      (total, n) => total + sum(own.map((part) => part[n])) / batch.length,
    );
    const firstBroken = own.findIndex((part) => !Number.isFinite(part[0]));
    return { values, offset, firstOffset: shared[0] + own[0][0], elbo, logEvidence, brokenExample: batch[firstBroken] };
  };
}

export function requireFinite(prepared: Prepared, unit = 'in example'): Prepared {
  if (Number.isFinite(prepared.offset)) return prepared;
  const where = prepared.brokenExample === undefined ? '' : `${unit} ${prepared.brokenExample + 1}, `;
  throw new InputError(`With this data and these values, ${where}the log weight is not finite.`);
}
