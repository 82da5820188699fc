import { separateCentres } from '../ir/affine.ts';
import { Hoister, type Region, type Regions } from '../ir/hoist.ts';
import { type Input, isNoisy, isOperation, type Node, Source } from '../ir/node.ts';
import { mapOutputs } from '../ir/outputs.ts';
import { PolynomialSplitter } from '../ir/polynomial.ts';
import { scheduleWithinLimits } from '../ir/room.ts';
import type { Output, Statement } from '../ir/schedule.ts';
import { describeAt } from '../lang/syntax.ts';
import type { Check } from '../lang/translation.ts';
import { LIMITS } from '../limits.ts';
import type { Model } from '../model/model.ts';

/** Twins and detached values only steer differentiation. Without them, much cancels. */
export function plain({ g, parameters }: Model, nodes: readonly Node[]): Node[] {
  const originals = new Map<Node, Node>(parameters.map(({ input, twin }) => [twin, input]));
  return g.transform(nodes, (node, args) => (isOperation(node, 'detach') ? args[0] : originals.get(node)));
}

/** A program's checks, with only the first of those that test the same thing. */
export function plainChecks(model: Model, checks: readonly Check[]): Check[] {
  const failures = plain(
    model,
    checks.map((check) => check.failures),
  );
  const seen = new Set<Node>();
  return checks
    .map((check, n) => ({ ...check, failures: failures[n] }))
    .filter((check) => !seen.has(check.failures) && seen.add(check.failures));
}

/** Makes routines that share their regions, with everything that is free of noise moved there. */
export class RoutineBuilder {
  readonly splitter: PolynomialSplitter;
  private readonly hoister: Hoister;

  /** `moving` has the sources that change from step to step. */
  constructor(
    private readonly model: Model,
    private readonly noise: Input,
    private readonly moving = 0,
    /** Other inputs that are small deviations, as the noise is. */
    private readonly deviations: readonly Input[] = [],
  ) {
    model.g.stepsLeft = LIMITS.translationSteps;
    this.splitter = new PolynomialSplitter(model.g, noise);
    this.hoister = new Hoister(model.g);
  }

  get regions(): Regions {
    return this.hoister.regions;
  }

  finish(outputs: readonly Output[]): Statement[] {
    const { model, hoister, noise, moving } = this;
    return scheduleWithinLimits(
      mapOutputs(outputs, (roots) =>
        hoister.hoist(separateCentres(model.g, plain(model, roots), [noise, ...this.deviations]), moving),
      ),
    );
  }

  /** The checks that the host can make once, and a sample's fault from the rest, whose meanings go in `faults`. */
  sortChecks(all: readonly Check[], faults: string[]): { fixedChecks: Check[]; fault: Node } {
    const { g } = this.model;
    const checks = plainChecks(this.model, all);
    const isFixed = ({ failures }: Check): boolean => !isNoisy(failures) && !(failures.sources & this.moving);
    // Numbered from the end, so that the highest fault is the earliest in the program.
    const fault = checks
      .filter((check) => !isFixed(check))
      .reduceRight<Node>(
        (later, { failures, place, problem }) => g.ifLess(0, failures, faults.push(describeAt(place, problem)), later),
        g.real(0),
      );
    return { fixedChecks: checks.filter(isFixed), fault };
  }

  /**
   * The routines that fill a lane's regions from its `shifts`, which say how far it has moved from the bound values.
   * A shift stands to those values as noise does to a guide's mean, so f32 never sees a large one here either.
   */
  followShifts(): { shifts: Input; lane: Statement[]; row: Statement[] } {
    const { model, hoister } = this;
    const { g } = model;
    const shifts = g.input(0, Source.noise);
    const starts = new Map<Node, number>();
    let size = 0;
    for (const { input, table } of model.parameters) {
      starts.set(input, size).set(table, size);
      size += input.size;
    }
    const inputOf = new Map<Node, Input>(model.parameters.map(({ input, table }) => [table, input]));
    const shifted = (node: Node, [, at]: readonly Node[]): Node | undefined => {
      const [array] = node.args;
      if (node.kind !== 'load' || !starts.has(array)) return undefined;
      return g.add(g.load(inputOf.get(array) ?? array, at), g.load(shifts, g.add(at, starts.get(array) as number)));
    };
    const fill = (region: Region): Statement[] =>
      scheduleWithinLimits(
        mapOutputs(region.outputs(), (roots) =>
          hoister.hoist(separateCentres(g, g.transform(roots, shifted), [shifts])),
        ),
      );
    return { shifts, lane: fill(this.regions.perLane), row: fill(this.regions.perRow) };
  }
}
