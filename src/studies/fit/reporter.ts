import { compileOnHost, type HostRoutine, type Rebinding } from '../../engine/host.ts';
import { plain, plainChecks } from '../../engine/routines.ts';
import { listed } from '../../ir/outputs.ts';
import type { Output } from '../../ir/schedule.ts';
import { describeAt } from '../../lang/syntax.ts';
import type { Check } from '../../lang/translation.ts';
import { formatCount } from '../../limits.ts';
import { product, range } from '../../math/arrays.ts';
import type { Model } from '../../model/model.ts';

const MOST_COLUMNS = 4_096;

export function elementNames(name: string, shape: readonly number[]): string[] {
  const indices = shape.reduce<number[][]>(
    (rows, extent) => rows.flatMap((row) => range(extent).map((n) => [...row, n + 1])),
    [[]],
  );
  return indices.map((at) => (at.length > 0 ? `${name}[${at}]` : name));
}

/** Turns a sample's noise into its latents and transformed parameters on their own scale, in f64. */
export class Reporter {
  readonly names: string[] = [];
  readonly warnings: string[] = [];
  /** What was wrong with the first faulty sample. */
  fault?: string;
  private readonly routine: HostRoutine;
  private readonly checks: readonly Check[];
  private readonly verdicts: Float64Array;

  constructor(model: Model, weighs: boolean) {
    const { g, wake } = model;
    const [target, verdicts] = [g.input(0), g.input(0)];
    const outputs: Output[] = [];
    for (const [name, { shape, at }] of model.reported()) {
      if (this.names.length + product(shape) > MOST_COLUMNS) {
        this.warnings.push(`"${name}" is left out of the table, which holds ${formatCount(MOST_COLUMNS)} values.`);
      } else if (product(shape) > 0) {
        const index = g.index(0, product(shape));
        outputs.push({
          target,
          mode: 'set',
          loops: [index],
          at: g.add(index, this.names.length),
          value: g.load(g.fill(shape, at), index),
        });
        this.names.push(...elementNames(name, shape));
      }
    }
    this.checks = weighs ? plainChecks(model, wake.checks) : [];
    this.verdicts = new Float64Array(1 + this.checks.length);
    if (weighs) outputs.push(...listed(g, verdicts, [wake.logWeight, ...this.checks.map(({ failures }) => failures)]));
    const rewritten = outputs.map((output) => ({ ...output, value: plain(model, [output.value])[0] }));
    this.routine = compileOnHost(model, rewritten, [
      wake.noise.inputs.normal,
      wake.noise.inputs.uniform,
      target,
      verdicts,
    ]);
  }

  /** Returns the log weight, if this reporter weighs. */
  report(normals: Float64Array, uniforms: Float64Array, into: Float64Array, rebinding?: Rebinding): number {
    const { verdicts } = this;
    this.routine([normals, uniforms, into, verdicts], 0, rebinding);
    const failed = this.checks.find((_, n) => verdicts[n + 1] > 0);
    if (!failed && Number.isFinite(verdicts[0])) return verdicts[0];
    this.fault ??= failed ? describeAt(failed.place, failed.problem) : 'A log weight was not finite.';
    return -Infinity;
  }
}
