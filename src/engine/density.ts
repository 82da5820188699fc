// The model alone: its log density on the unconstrained scale, at points that the host chooses.

import { degreeOf } from '../ir/degree.ts';
import { type Input, isNoisy, type Node, Source } from '../ir/node.ts';
import { reverse } from '../ir/reverse.ts';
import { requireRoom } from '../ir/room.ts';
import type { Output, Statement } from '../ir/schedule.ts';
import { CENTRE } from '../model/automatic-guides.ts';
import { compileModel } from '../model/compile.ts';
import type { Model, ModelSource } from '../model/model.ts';
import { compileOnHost, type Rebinding } from './host.ts';
import { compilePrologue, type Prepared, type Prologue } from './prepare.ts';
import { listed, plain, plainChecks, RoutineBuilder } from './routines.ts';

/** What a routine writes for each point: its log density without the offset, its fault, and then any gradient. */
export const POINT_FIELDS = 2;

/** A routine that a backend runs on many points, each given as its deviation from a centre. */
export interface PointJob extends Prologue {
  readonly size: number;
  readonly resultSize: number;
  readonly deviation: Input;
  readonly results: Input;
  readonly routine: readonly Statement[];
  readonly prepareAt: (centre: Float64Array) => Prepared;
}

export class Density {
  readonly model: Model;
  /** The number of unconstrained latents. */
  readonly size: number;
  /** What went wrong at a point whose fault is n, at n - 1. */
  readonly faults = ['The log density was not finite.'];
  private readonly deviation: Input;
  private readonly centre: Input;
  private readonly results: Input;

  constructor(source: ModelSource) {
    this.model = compileModel({ ...source, guide: 'points', parameters: [CENTRE] });
    this.size = this.model.wake.noise.counts.normal;
    this.deviation = this.model.wake.noise.inputs.normal;
    this.centre = this.model.parameters[0].input;
    this.results = this.model.g.input(0, Source.noise);
  }

  /** Whether the posterior is Gaussian on the unconstrained scale, if it is proper. */
  get isQuadratic(): boolean {
    const { model } = this;
    return (
      degreeOf(plain(model, [model.wake.logWeight])[0]) <= 2 &&
      !plainChecks(model, model.wake.checks).some(({ failures }) => isNoisy(failures))
    );
  }

  at(centre: Float64Array): Rebinding {
    return new Map([[this.centre, centre]]);
  }

  job(hasGradient: boolean): PointJob {
    const { model, size, deviation, results } = this;
    const builder = new RoutineBuilder(model, deviation);
    const { fixedChecks, fault } = builder.sortChecks(model.wake.checks, this.faults);
    const logDensity = builder.splitter.split(plain(model, [model.wake.logWeight])[0]);
    const routine = builder.finish([
      ...listed(model.g, results, [builder.splitter.noisyPart(logDensity), fault]),
      ...(hasGradient ? this.gradientOutputs() : []),
    ]);
    requireRoom(routine, 0);
    const prologue = { model, regions: builder.regions, offset: logDensity.constant, fixedChecks };
    const prepare = compilePrologue(prologue);
    const resultSize = POINT_FIELDS + (hasGradient ? size : 0);
    return { ...prologue, size, resultSize, deviation, results, routine, prepareAt: (at) => prepare([0], this.at(at)) };
  }

  /** A function that writes the gradient at a point and returns the log density, in f64. -∞ stands for a fault. */
  onHost(): (point: Float64Array, gradient: Float64Array) => number {
    const { model, deviation, results } = this;
    const { g, wake } = model;
    const failures: Node = g.total(plainChecks(model, wake.checks).map((check) => check.failures));
    const outputs = [...listed(g, results, [wake.logWeight, failures]), ...this.gradientOutputs()];
    const routine = compileOnHost(model, outputs, [deviation, results]);
    const found = new Float64Array(POINT_FIELDS + this.size);
    const origin = this.at(new Float64Array(this.size));
    return (point, gradient) => {
      routine([point, found.fill(0)], 0, origin);
      gradient.set(found.subarray(POINT_FIELDS));
      return found[1] === 0 && found.every(Number.isFinite) ? found[0] : -Infinity;
    };
  }

  private gradientOutputs(): Output[] {
    const { g, wake } = this.model;
    const { inputs } = reverse(g, [{ node: wake.logWeight, loops: [], value: g.real(1) }], Source.noise);
    return (inputs.get(this.deviation) ?? []).map((write) => ({
      ...write,
      at: g.add(write.at, POINT_FIELDS),
      target: this.results,
      mode: 'add',
    }));
  }
}
