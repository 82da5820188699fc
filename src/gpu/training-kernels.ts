import adam from '../../shaders/training/adam.wgsl?raw';
import follow from '../../shaders/training/follow.wgsl?raw';
import type { Pass } from '../engine/job.ts';
import { ADAM } from '../engine/training.ts';
import type { Node } from '../ir/node.ts';
import { work } from '../ir/schedule.ts';
import { coordinateCount } from '../model/coordinates.ts';
import { regionReads } from './generate-sampler.ts';
import { assemble, buffersOf, type KernelSource, memoryOf, requireShort } from './kernels.ts';
import type { Profile } from './profile.ts';
import { MEMORY_COST } from './split.ts';
import { type Access, constants, define, printWgsl } from './wgsl.ts';

export interface Follower {
  readonly kernel: KernelSource;
  readonly cost: number;
  /** Whether it has a thread for each row, and not for each lane. */
  readonly isPerRow: boolean;
}

/** The kernels that fill a pass's regions from each lane's θ and φ. */
export function followKernels(pass: Pass, profile: Profile): Follower[] {
  const { follow: routines, regions, model } = pass.sampler;
  if (!routines) return [];
  const inputs = new Map<Node, Access>([
    ...regionReads(regions),
    [regions.perLane.input, (_, at) => `lane_values[lane_value_at(${at})]`],
    [regions.perRow.input, (_, at) => `lane_values[own_value_at(${at})]`],
    [routines.shifts, (_, at) => `shift(${at})`],
  ]);
  return (['lane', 'row'] as const)
    .filter((kind) => routines[kind].length > 0)
    .map((kind) => {
      requireShort(routines[kind]);
      const { code, scratch } = printWgsl(routines[kind], inputs);
      const parts = [
        constants({ COORDINATES: coordinateCount(model) }),
        ...memoryOf(pass),
        define('follow()', [code]),
        follow,
      ];
      return {
        kernel: { ...assemble(`${pass.kind} follow ${kind}`, profile, parts, 1, scratch), buffers: buffersOf(pass) },
        cost: (MEMORY_COST * work(routines[kind])) / 2,
        isPerRow: kind === 'row',
      };
    });
}

export function adamKernel(
  coordinates: number,
  firstOutput: number,
  reader: readonly string[],
  profile: Profile,
): KernelSource {
  return assemble('Adam', profile, [
    constants({ COORDINATES: coordinates, FIRST_OUTPUT: firstOutput }),
    `const MEAN_DECAY = ${ADAM.meanDecay};\nconst SQUARE_DECAY = ${ADAM.squareDecay};\nconst EPSILON = ${ADAM.epsilon};`,
    ...reader,
    adam,
  ]);
}
