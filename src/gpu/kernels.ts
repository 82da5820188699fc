import dispatch from '../../shaders/importance/dispatch.wgsl?raw';
import draws from '../../shaders/importance/draws.wgsl?raw';
import givenNoise from '../../shaders/importance/given-noise.wgsl?raw';
import logWeights from '../../shaders/importance/log-weights.wgsl?raw';
import memory from '../../shaders/importance/memory.wgsl?raw';
import merge from '../../shaders/importance/merge.wgsl?raw';
import moments from '../../shaders/importance/moments.wgsl?raw';
import pullBack from '../../shaders/importance/pull-back.wgsl?raw';
import sample from '../../shaders/importance/sample.wgsl?raw';
import seededNoise from '../../shaders/importance/seeded-noise.wgsl?raw';
import states from '../../shaders/importance/states.wgsl?raw';
import fourLanes from '../../shaders/lib/four-lanes.wgsl?raw';
import functions from '../../shaders/lib/functions.wgsl?raw';
import oneLane from '../../shaders/lib/one-lane.wgsl?raw';
import random from '../../shaders/lib/random.wgsl?raw';
import weights from '../../shaders/lib/weights.wgsl?raw';
import type { Job } from '../engine/backend.ts';
import type { Combinations } from '../engine/layout.ts';
import type { Role } from '../engine/sampler.ts';
import { work } from '../ir/schedule.ts';
import { generatePullBack, generateSizes, generateSums, generateWeigh, stateSize } from './generate.ts';
import type { Profile } from './profile.ts';

/** A compute shader, with what the host needs to know to cut its work up. */
export interface KernelSource {
  readonly label: string;
  readonly code: string;
  readonly scratchBytesPerThread: number;
}

/** The fields of the uniform block that every kernel reads, in order. */
export const DISPATCH_FIELDS: readonly string[] = [...dispatch.matchAll(/^ {2}(\w+): u32,/gm)].map(([, name]) => name);

/** Rough costs in statements. They only size the work: the time of a submit is measured. */
export function sampleCost({ sampler, layout }: Job): number {
  return work(sampler.weigh) + 40 * sampler.model.noise.size + 2 * stateSize(sampler, layout) + 100;
}

function assemble(label: string, profile: Profile, lanes: number, parts: readonly string[], scratch = 0): KernelSource {
  const header = [
    `const WORKGROUP_SIZE = ${profile.workgroupSize}u;`,
    lanes === 1 ? oneLane : fourLanes,
    functions,
    dispatch,
  ];
  return { label, code: [...header, ...parts].join('\n'), scratchBytesPerThread: 4 * lanes * scratch };
}

function weighingKernel(
  label: string,
  { sampler, layout, noise }: Job,
  profile: Profile,
  parts: readonly string[],
): KernelSource {
  const { code, scratch } = generateWeigh(sampler, profile.heldValues);
  const common = [
    generateSizes(sampler, layout),
    random,
    'seed' in noise ? seededNoise : givenNoise,
    weights,
    memory,
    draws,
    code,
  ];
  return assemble(label, profile, profile.lanes, [...common, ...parts], scratch);
}

export function sampleKernel(job: Job, profile: Profile): KernelSource {
  return weighingKernel('sample', job, profile, [states, generateSums(job.sampler, job.layout), sample]);
}

export function logWeightsKernel(job: Job, profile: Profile): KernelSource {
  return weighingKernel('log weights', job, profile, [logWeights]);
}

export function mergeKernel({ sampler, layout }: Job, profile: Profile): KernelSource {
  return assemble('merge', profile, 1, [generateSizes(sampler, layout), weights, states, merge]);
}

/** Without a role, the kernel for the diagnostics. A software adapter would run every branch of a shared one. */
export function pullBackKernel({ sampler, layout }: Job, profile: Profile, role?: Role): KernelSource {
  const { code, scratch } = generatePullBack(sampler, layout, role);
  const parts = [generateSizes(sampler, layout), weights, states, memory, code, pullBack];
  return assemble(role ? `${role} pull-back` : 'diagnostics', profile, 1, parts, scratch);
}

export function momentsKernel({ width }: Combinations, profile: Profile): KernelSource {
  return assemble('moments', profile, 1, [`const PAIRS_PER_OUTPUT = ${width / 2}u;`, moments]);
}
