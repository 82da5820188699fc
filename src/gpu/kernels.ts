// Puts each kernel's source together from the files in shaders/ and from generated code.

import dispatch from '../../shaders/importance/dispatch.wgsl?raw';
import draws from '../../shaders/importance/draws.wgsl?raw';
import fixedRows from '../../shaders/importance/fixed-rows.wgsl?raw';
import givenNoise from '../../shaders/importance/given-noise.wgsl?raw';
import memory from '../../shaders/importance/memory.wgsl?raw';
import merge from '../../shaders/importance/merge.wgsl?raw';
import pullBack from '../../shaders/importance/pull-back.wgsl?raw';
import rowValues from '../../shaders/importance/row-values.wgsl?raw';
import sample from '../../shaders/importance/sample.wgsl?raw';
import seededNoise from '../../shaders/importance/seeded-noise.wgsl?raw';
import states from '../../shaders/importance/states.wgsl?raw';
import batch from '../../shaders/lib/batch.wgsl?raw';
import fourLanes from '../../shaders/lib/four-lanes.wgsl?raw';
import functions from '../../shaders/lib/functions.wgsl?raw';
import oneLane from '../../shaders/lib/one-lane.wgsl?raw';
import random from '../../shaders/lib/random.wgsl?raw';
import special from '../../shaders/lib/special.wgsl?raw';
import weights from '../../shaders/lib/weights.wgsl?raw';
import coefficients from '../../shaders/replay/coefficients.wgsl?raw';
import fold from '../../shaders/replay/fold.wgsl?raw';
import gather from '../../shaders/replay/gather.wgsl?raw';
import statistics from '../../shaders/replay/statistics.wgsl?raw';
import laneRows from '../../shaders/training/lane-rows.wgsl?raw';
import type { Job, Pass } from '../engine/job.ts';
import { DeviceLimitError } from '../errors.ts';
import type { Role } from '../estimators/record.ts';
import type { Replay } from '../estimators/replay.ts';
import { definedNodes, type Statement } from '../ir/schedule.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { Stream } from '../math/random.ts';
import { generateFormulas } from './generate-replay.ts';
import {
  generatePullBack,
  generateSizes,
  generateSums,
  generateWeigh,
  regionSizes,
  stateLayout,
} from './generate-sampler.ts';
import { type Profile, QUAD } from './profile.ts';
import { QUAD_PRELUDE } from './quad-blocks.ts';
import { constants, type Generated, lanesFor } from './wgsl.ts';

/** A compute shader, with what the host needs to know to bind it and to cut its work up. */
export interface KernelSource {
  readonly label: string;
  readonly code: string;
  readonly workgroupSize: number;
  readonly scratchBytesPerThread: number;
  /** This many neighbouring threads work together. A dispatch is made up to whole teams, and no slice parts one. */
  readonly teamSize?: number;
  /** The workspace's names for any buffers that the shader calls something else. */
  readonly buffers?: Readonly<Record<string, string>>;
}

/** The fields of the uniform block that every kernel reads, in order. */
export const DISPATCH_FIELDS: readonly string[] = [...dispatch.matchAll(/^ {2}(\w+): u32,/gm)].map(([, name]) => name);

/** Samples from the guide, samples from the model and a filter's particles each have their own buffers. */
export function buffersOf({ kind }: Pass): Record<'prepared' | 'given' | 'lane_values' | 'states', string> {
  const own = (name: string): string => (kind === 'sleep' || kind === 'filter' ? `${kind} ${name}` : name);
  return {
    prepared: own('prepared'),
    given: own('given'),
    lane_values: own('lane_values'),
    states: kind === 'filter' ? own('states') : 'states',
  };
}

export function noiseOf({ noise }: Pass): string {
  return 'rows' in noise ? givenNoise : seededNoise;
}

/** Given noise has no stream. */
export function streamOf({ noise }: Pass): number {
  return 'stream' in noise ? noise.stream : 0;
}

/** The memory that a pass's generated code reads, and `enter_row`. */
export function memoryOf({ sampler, kind }: Pass): string[] {
  const rows = sampler.follow
    ? [constants({ BATCH_STREAM: Stream.batch, ROWS_ARE_STEPS: kind === 'filter' }), batch, laneRows]
    : [fixedRows];
  return [regionSizes(sampler.regions), random, memory, ...rows];
}

export function assemble(
  label: string,
  profile: Profile,
  parts: readonly string[],
  lanes = 1,
  scratch = 0,
): KernelSource {
  const header = [
    constants({ WORKGROUP_SIZE: profile.workgroupSize }),
    lanes === 1 ? oneLane : fourLanes,
    functions,
    special,
    dispatch,
  ];
  return {
    label,
    code: [...header, ...parts].join('\n'),
    workgroupSize: profile.workgroupSize,
    scratchBytesPerThread: 4 * lanes * scratch,
  };
}

/** A kernel around a routine that works on several samples at once, where the profile has lanes. */
export function assembleInLanes(
  label: string,
  profile: Profile,
  parts: readonly string[],
  routine: readonly Statement[],
  { scratch, hasQuads }: Generated,
): KernelSource {
  const lanes = lanesFor(routine, profile);
  if (!hasQuads) return assemble(label, profile, parts, lanes, scratch);
  // These threads are slow, so small workgroups are needed to share them evenly between cores.
  const kernel = assemble(label, { ...profile, workgroupSize: QUAD }, parts, lanes, scratch);
  return { ...kernel, code: `${QUAD_PRELUDE}\n${kernel.code}`, teamSize: QUAD };
}

export function requireShort(routine: readonly Statement[]): void {
  if (definedNodes(routine).length <= LIMITS.shaderStatements) return;
  throw new DeviceLimitError(
    `This program compiles to more than the limit of ${formatCount(LIMITS.shaderStatements)} statements for a shader.`,
  );
}

export function sampleKernel(job: Job, pass: Pass, profile: Profile): KernelSource {
  requireShort(pass.sampler.weigh);
  const weigh = generateWeigh(pass, profile);
  const switches = constants({
    KEEPS_LOG_WEIGHTS: pass === job.passes[0] && (job.keptLogWeights > 0 || job.replay !== undefined),
    HAS_QUADS: weigh.hasQuads === true,
    HAS_REPLAY: job.replay !== undefined,
  });

  const parts = [
    generateSizes(pass),
    switches,
    noiseOf(pass),
    draws,
    weights,
    ...memoryOf(pass),
    stateLayout(pass),
    states,
    rowValues,
    weigh.code,
    generateSums(pass, profile),
    sample,
  ];
  return {
    ...assembleInLanes(`${pass.kind} sample`, profile, parts, pass.sampler.weigh, weigh),
    buffers: buffersOf(pass),
  };
}

export function mergeKernel(pass: Pass, profile: Profile): KernelSource {
  return assemble(`${pass.kind} merge`, profile, [generateSizes(pass), weights, stateLayout(pass), states, merge]);
}

/** Without a role, the kernel for the diagnostics. A software adapter would run every branch of a shared one. */
export function pullBackKernel({ layout }: Job, pass: Pass, profile: Profile, role?: Role): KernelSource {
  const { code, scratch } = generatePullBack(pass, layout.sumsPerK, role);
  const parts = [generateSizes(pass), weights, stateLayout(pass), states, ...memoryOf(pass), code, pullBack];
  return {
    ...assemble(role ? `${pass.kind} ${role} pull-back` : 'diagnostics', profile, parts, 1, scratch),
    buffers: buffersOf(pass),
  };
}

export function replayKernels(
  replay: Replay,
  profile: Profile,
): { gathers: KernelSource[]; fold: KernelSource; coefficients: KernelSource } {
  const kernel = (label: string, ...parts: string[]): KernelSource =>
    assemble(label, profile, [rowValues, statistics, ...parts]);
  return {
    gathers: replay.statistics.map(({ operand }) => kernel('gather', generateFormulas(replay, operand, 1), gather)),
    fold: kernel('fold', fold),
    coefficients: kernel(
      'coefficients',
      generateFormulas(replay, replay.coefficients, replay.coefficientCount),
      coefficients,
    ),
  };
}
