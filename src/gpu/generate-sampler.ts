// Writes the WGSL functions and constants that the kernels in shaders/importance/ call by name.

import type { Feature } from '../engine/features.ts';
import type { Pass } from '../engine/job.ts';
import { DIAGNOSTICS } from '../engine/layout.ts';
import { SAMPLE_FIELDS, type Sampler } from '../engine/sampler.ts';
import { type Channel, powerOf } from '../engine/terms.ts';
import { STREAMED, type Streamed } from '../estimators/channels.ts';
import type { Role } from '../estimators/record.ts';
import type { Regions } from '../ir/hoist.ts';
import type { Node } from '../ir/node.ts';
import { doublings } from '../math/arrays.ts';
import { HeldValues } from './held-values.ts';
import type { Profile } from './profile.ts';
import { type Access, constants, define, type Generated, known, printWgsl } from './wgsl.ts';

/** The slots that `Weights` takes at the start of a state. */
const WEIGHT_SLOTS = 6;
// WGSL promises 8 KiB of private memory. These, with a profile's held values, fit in it at four lanes.
const MOST_LOCAL_FEATURES = 144;
const MOST_LOCAL_SUMS = 720;
const MOST_PRIVATE_DRAWS = 96;

export function stateSize({ sampler, terms }: Pass): number {
  return WEIGHT_SLOTS + sampler.featureCount * terms.channels().length;
}

const STATE_BLOCK = 32;
/** Very large states come in smaller blocks. */
const MOST_BLOCK_VALUES = 2 ** 19;

/** With room to finish the last block. */
export function stateBytes(size: number, count: number): number {
  return 4 * (size * count + Math.min(STATE_BLOCK * size, MOST_BLOCK_VALUES));
}

export function stateLayout(pass: Pass): string {
  return constants({
    STATE_SIZE: stateSize(pass),
    STATE_BLOCK: doublings(1, STATE_BLOCK).findLast((block) => block * stateSize(pass) <= MOST_BLOCK_VALUES) ?? 1,
  });
}

export function firstSlot({ sampler, terms }: Pass, channel?: Channel): number {
  const place = terms.channels().indexOf(channel as Channel);
  return place < 0 ? 0 : WEIGHT_SLOTS + place * sampler.featureCount;
}

/** The scratch memory that a sample's noise takes, if it is too long to be private. */
function drawsInScratch({ noise }: Sampler): number {
  return noise.rowLength > MOST_PRIVATE_DRAWS ? noise.rowLength : 0;
}

export function regionReads({ shared, perExample, perLane, perRow }: Regions): [Node, Access][] {
  return [
    [shared.input, (_, at) => `shared_value(${at})`],
    [perExample.input, (_, at) => `example_value(${at})`],
    [perLane.input, (_, at) => `Real(lane_values[lane_value_at(${at})])`],
    [perRow.input, (_, at) => `Real(lane_values[own_value_at(${at})])`],
  ];
}

export function regionSizes({ shared, perExample, perLane }: Regions): string {
  return constants({ SHARED_SIZE: shared.size, EXAMPLE_SIZE: perExample.size, LANE_SIZE: perLane.size });
}

export function generateSizes(pass: Pass): string {
  const { noise, featureCount } = pass.sampler;
  const replayed = pass.terms.channels().filter((channel) => typeof channel === 'number');
  const slots = (Object.keys(STREAMED) as Streamed[]).map((channel) => [
    `SLOT_${channel.toUpperCase()}`,
    firstSlot(pass, channel),
  ]);
  return constants({
    NORMALS: noise.uniformsStart,
    DRAWS: noise.rowLength,
    PRIVATE_DRAWS: noise.rowLength - drawsInScratch(pass.sampler),
    FEATURES: featureCount,
    ...Object.fromEntries(slots),
    SLOT_REPLAYED: firstSlot(pass, replayed[0]),
    REPLAYED: replayed.length,
  });
}

/** Sorts features into those whose sums are locals, and runs of neighbours that are added up in storage by a loop. */
function placeFeatures({ sampler, terms }: Pass): { local: Feature[]; stored: Feature[] } {
  const most = Math.min(MOST_LOCAL_FEATURES, Math.floor(MOST_LOCAL_SUMS / terms.channels().length));
  const local = sampler.features.filter(({ size }) => size === 1).slice(0, most);
  const isLocal = new Set(local);
  const stored: Feature[] = [];
  for (const feature of sampler.features.filter((candidate) => !isLocal.has(candidate))) {
    const last = stored.at(-1);
    const continues =
      last && last.start + last.size === feature.start && `${[...last.roles]}` === `${[...feature.roles]}`;
    if (continues) stored[stored.length - 1] = { ...last, size: last.size + feature.size };
    else stored.push(feature);
  }
  return { local, stored };
}

/**
 * `weigh`, which leaves a sample's features in private variables and in scratch memory,
 * and `load_constants`, which reads some of the prepared values for it once.
 */
export function generateWeigh(pass: Pass, profile: Profile): Generated {
  const { sampler } = pass;
  const { local, stored } = placeFeatures(pass);
  const localStarts = new Set(local.map(({ start }) => start));
  const featuresStart = drawsInScratch(sampler);
  const held = new HeldValues(profile.heldValues);
  const draw = (at: string): string => (featuresStart > 0 ? `scratch[scratch_at(${at})]` : `private_draws[${at}]`);
  const inputs = new Map<Node, Access>([
    ...regionReads(sampler.regions).map(held.holding),
    [sampler.noise.inputs.normal, (_, at) => draw(at)],
    [sampler.noise.inputs.uniform, (_, at) => draw(`i32(NORMALS) + ${at}`)],
    [sampler.sample, (at) => `sample.${SAMPLE_FIELDS[known(at)]}`],
    [
      sampler.featureValues,
      (at, text) =>
        localStarts.has(known(at)) ? `feature${known(at)}` : `scratch[scratch_at(${featuresStart} + ${text})]`,
    ],
  ]);
  const { code, ...needs } = printWgsl(
    sampler.weigh,
    inputs,
    featuresStart + (stored.length > 0 ? sampler.featureCount : 0),
    profile,
  );
  const lines = [
    ...local.map(({ start }) => `var<private> feature${start}: Real;`),
    held.declarations(),
    define('weigh() -> Sample', ['var sample: Sample;', code, 'return sample;']),
  ];
  return { code: lines.join('\n'), ...needs };
}

/** `clear_sums`, `add_features` and `store_sums`, for just the channels that each feature is needed in. */
export function generateSums(pass: Pass, { heldSums }: Profile): string {
  const { sampler, terms } = pass;
  const { local, stored } = placeFeatures(pass);
  const inState = (channel: Channel, feature: string): string =>
    `states[slot_of(state, ${firstSlot(pass, channel)}u + ${feature})]`;
  const inLocal = (channel: Channel, place: number | string): string =>
    `local_sums[${terms.channels().indexOf(channel) * local.length} + ${place}]`;
  const update = (channel: Channel, value: string, sum: (of: Channel) => string): string => {
    if (typeof channel === 'number') return `${sum(channel)} += lane_dot(coefficient${channel}, ${value});`;
    return `${sum(channel)} = add_${channel}(${sum(channel)}, ${value}, step${channel === 'w_rest' ? `, ${sum('w')}` : ''});`;
  };
  // The w_rest channel reads the w channel's old sum, so the order is reversed.
  const eachChannel = ({ roles }: Feature, line: (channel: Channel) => string): string[] =>
    terms.channels(roles).reverse().map(line);
  const eachElement = ({ start, size }: Feature, body: readonly string[]): string[] => [
    `for (var n = ${start}u; n < ${start + size}u; n++) {`,
    ...body.map((line) => `    ${line}`),
    '}',
  ];
  const clearings = stored.flatMap((feature) =>
    eachElement(
      feature,
      eachChannel(feature, (channel) => `${inState(channel, 'n')} = 0.0;`),
    ),
  );
  const additions = [
    ...terms
      .channels()
      .flatMap((channel) =>
        typeof channel === 'number'
          ? [`let coefficient${channel} = coefficient(${channel}u, row, samples, step);`]
          : [],
      ),
    ...local.flatMap((feature, place) =>
      eachChannel(feature, (channel) => update(channel, `feature${feature.start}`, (of) => inLocal(of, place))),
    ),
    ...stored.flatMap((feature) =>
      eachElement(feature, [
        `let feature = scratch[scratch_at(${drawsInScratch(sampler)} + i32(n))];`,
        ...eachChannel(feature, (channel) => update(channel, 'feature', (of) => inState(of, 'n'))),
      ]),
    ),
  ];
  const sumCount = terms.channels().length * local.length;
  // An index that is not a constant is what keeps a compiler from turning the array into locals.
  const stores =
    sumCount > heldSums
      ? [
          `const STARTS = array<u32, ${local.length}>(${local.map(({ start }) => start)});`,
          `for (var n = 0; n < ${local.length}; n++) {`,
          ...terms.channels().map((channel) => `    ${inState(channel, 'STARTS[n]')} = ${inLocal(channel, 'n')};`),
          '}',
        ]
      : local.flatMap((feature, place) =>
          eachChannel(feature, (channel) => `${inState(channel, `${feature.start}u`)} = ${inLocal(channel, place)};`),
        );
  return [
    `var<private> local_sums: array<f32, ${Math.max(1, sumCount)}>;`,
    define('clear_sums(state: u32)', clearings),
    define('add_features(state: u32, row: u32, samples: Bits, step: Step)', additions),
    define('store_sums(state: u32)', stores),
  ].join('\n');
}

/** `pull_back` and the table of terms for one role, or for the diagnostics. */
export function generatePullBack(pass: Pass, sumsPerK: number, role?: Role): Generated {
  const { sampler } = pass;
  const inputs = new Map<Node, Access>([
    ...regionReads(sampler.regions),
    [sampler.featureValues, (_, at) => `feature_sum(${at})`],
    [sampler.gradient, (_, at) => `sums[sum_at(${at})]`],
  ]);
  const terms = pass.terms.of(role);
  const fields = terms.map(({ channel, start }) => [firstSlot(pass, channel), powerOf(channel), start].join(', '));
  const { code, scratch } = role
    ? printWgsl(sampler.pullBacks[role], inputs)
    : { code: 'add_diagnostics(weights, K);', scratch: 0 };
  const lines = [
    constants({ SUMS_PER_K: sumsPerK, TERM_SIZE: terms[0]?.size ?? DIAGNOSTICS.length }),
    // The diagnostics have no terms, which gives one Term of zeros.
    `const TERMS = array(Term(${fields.join('), Term(')}));`,
    define('pull_back(weights: Weights, K: f32)', [code]),
  ];
  return { code: lines.join('\n'), scratch };
}
