import backward from '../../shaders/filter/backward.wgsl?raw';
import forward from '../../shaders/filter/forward.wgsl?raw';
import particles from '../../shaders/filter/particles.wgsl?raw';
import solo from '../../shaders/filter/solo.wgsl?raw';
import teams from '../../shaders/filter/team.wgsl?raw';
import states from '../../shaders/importance/states.wgsl?raw';
import weights from '../../shaders/lib/weights.wgsl?raw';
import type { Filter } from '../engine/filter.ts';
import type { Layout } from '../engine/layout.ts';
import { SAMPLE_FIELDS } from '../engine/sampler.ts';
import { FILTER_GRADIENTS } from '../estimators/record.ts';
import type { Node } from '../ir/node.ts';
import { isConstant } from '../ir/node.ts';
import type { Statement } from '../ir/schedule.ts';
import { range } from '../math/arrays.ts';
import { RESAMPLING_SCHEMES } from '../model/model.ts';
import { firstSlot, regionReads, stateLayout } from './generate-sampler.ts';
import { HeldValues } from './held-values.ts';
import type { KernelSource } from './kernels.ts';
import { assemble, buffersOf, memoryOf, noiseOf, requireShort } from './kernels.ts';
import type { Profile } from './profile.ts';
import type { Access, Generated } from './wgsl.ts';
import { constants, define, known, printWgsl } from './wgsl.ts';

/** Short arrays are kept in private memory, and loops over them are written out. */
const MOST_PRIVATE_VALUES = 128;

/** A statement for each of `count` places. */
function each(count: number, line: (at: string) => string): string[] {
  return count > MOST_PRIVATE_VALUES
    ? [`for (var n = 0; n < ${count}; n++) { ${line('n')} }`]
    : range(count).map((n) => line(`${n}`));
}

/** Writes one kernel of a filter, for teams of one size. */
export class FilterKernel {
  private readonly held: HeldValues;

  constructor(
    private readonly filter: Filter,
    private readonly profile: Profile,
    private readonly team: number,
  ) {
    this.held = new HeldValues(profile.heldValues);
  }

  forward({ sumsPerK, filterBound }: Layout): KernelSource {
    const { filter } = this;
    const { sampler, sequence, scheme } = filter;
    const { code, scratch } = this.print(sampler.weigh, 0, [
      [filter.state, (_, at) => `particles[own_at(${at})]`],
      [sampler.sample, (at) => `sample.${SAMPLE_FIELDS[known(at)]}`],
    ]);
    const settings = constants({
      SCHEME: [...RESAMPLING_SCHEMES, 'given'].indexOf(scheme),
      SUMS_PER_K: sumsPerK,
      HAS_BOUND: filterBound !== undefined,
      BOUND_START: filterBound?.start ?? 0,
      DRAWS: sequence.noise.rowLength + 2,
    });
    return this.kernel('filter', scratch, [
      settings,
      noiseOf(filter),
      define('weigh() -> Sample', ['var sample: Sample;', code, 'return sample;']),
      forward,
    ]);
  }

  backward(channel: number): KernelSource {
    const { filter } = this;
    const {
      sampler: { featureCount, featureValues },
      sequence: { stateSize },
    } = filter;
    const isPrivate = featureCount <= MOST_PRIVATE_VALUES;
    const feature = (at: string): string => (isPrivate ? `feature_sums[${at}]` : `scratch[scratch_at(${at})]`);
    const { code, scratch } = this.print(filter.retrace, isPrivate ? 0 : featureCount, [
      [featureValues, (_, at) => feature(at)],
      [filter.sent, (at, text) => (isConstant(at, 0) ? 'coefficient' : `particles[pull_at(${text} - 1)]`)],
      [filter.parentPull, (_, at) => `particles[parent_pull_at(${at})]`],
    ]);
    return this.kernel('filter gradient', scratch, [
      constants({ FIRST_SLOT: firstSlot(filter, channel), HAS_SCORE: FILTER_GRADIENTS[channel] === 'score' }),
      `var<private> feature_sums: array<f32, ${isPrivate ? Math.max(1, featureCount) : 1}>;`,
      define(
        'clear_features()',
        each(featureCount, (at) => `${feature(at)} = 0.0;`),
      ),
      define(
        'store_features(state: u32, member: u32)',
        each(featureCount, (at) => `store_feature(state, member, ${at}, ${feature(at)});`),
      ),
      define(
        'clear_pulls()',
        each(stateSize, (at) => `particles[pull_at(${at})] = 0.0; particles[parent_pull_at(${at})] = 0.0;`),
      ),
      define(
        'add_pull(first: u32)',
        each(stateSize, (at) => `particles[pull_at(${at})] += particles[first + u32(${at}) * stride];`),
      ),
      define('retrace()', [code]),
      stateLayout(filter),
      states,
      backward,
    ]);
  }

  private print(routine: readonly Statement[], scratchUsed: number, own: readonly [Node, Access][]): Generated {
    const { sampler, sequence } = this.filter;
    requireShort(routine);
    const inputs = new Map<Node, Access>([
      ...regionReads(sampler.regions).map(this.held.holding),
      [sequence.noise.inputs.normal, (_, at) => `particles[own_at(i32(NOISE) + ${at})]`],
      [sequence.parent, (_, at) => `parent(${at})`],
      ...own,
    ]);
    return printWgsl(routine, inputs, scratchUsed);
  }

  private kernel(label: string, scratch: number, parts: readonly string[]): KernelSource {
    const { filter, team } = this;
    const common = [
      constants({ STATE: filter.sequence.stateSize, TEAM: team }),
      `const THRESHOLD = ${filter.threshold.toExponential()};`,
      weights,
      ...memoryOf(filter),
      particles,
      team > 1 ? teams : solo,
      this.held.declarations(),
    ];
    return {
      ...assemble(label, this.profile, [...common, ...parts], 1, scratch),
      buffers: buffersOf(filter),
      teamSize: team,
    };
  }
}
