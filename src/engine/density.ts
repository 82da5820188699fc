// The model alone: its log density on the unconstrained scale, at points that the host chooses.

import { type Input, Source } from '../ir/node.ts';
import { listed } from '../ir/outputs.ts';
import { requireRoom } from '../ir/room.ts';
import type { Statement } from '../ir/schedule.ts';
import { CENTRE } from '../model/automatic-guides.ts';
import { compileModel } from '../model/compile.ts';
import type { Model, ModelSource } from '../model/model.ts';
import type { Rebinding } from './host.ts';
import type { Joint } from './joint.ts';
import { compileJoint, gradientOutputs, isQuadratic, POINT_FIELDS } from './joint.ts';
import { compilePrologue, type Prepared, type Prologue } from './prepare.ts';
import { plain, RoutineBuilder } from './routines.ts';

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
    return isQuadratic(this.model, this.joint);
  }

  private get joint(): Joint {
    const { logWeight, checks } = this.model.wake;
    return { point: this.deviation, logDensity: logWeight, checks };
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
      ...(hasGradient ? gradientOutputs(model, this.joint, results) : []),
    ]);
    requireRoom(routine, 0);
    const prologue = { model, regions: builder.regions, offset: logDensity.constant, fixedChecks };
    const prepare = compilePrologue(prologue);
    const resultSize = POINT_FIELDS + (hasGradient ? size : 0);
    return { ...prologue, size, resultSize, deviation, results, routine, prepareAt: (at) => prepare([0], this.at(at)) };
  }

  /** A function that writes the gradient at a point and returns the log density, in f64. -∞ stands for a fault. */
  onHost(): (point: Float64Array, gradient: Float64Array) => number {
    const [evaluate, origin] = [compileJoint(this.model, this.joint, this.size), this.at(new Float64Array(this.size))];
    return (point, gradient) => evaluate(point, gradient, 0, origin);
  }
}
