// Writes the WGSL functions and constants that the kernels in shaders/importance/ call by name.

import { DIAGNOSTICS, type Layout } from '../engine/layout.ts';
import { type Feature, type Role, SAMPLE_FIELDS, type Sampler } from '../engine/sampler.ts';
import { CHANNELS, type Channel } from '../estimators/channels.ts';
import type { Constant, Node } from '../ir/node.ts';
import { OPERATIONS } from '../ir/operations.ts';
import { type Dialect, print, printCall } from '../ir/print.ts';
import { layOutTables, type Statement } from '../ir/schedule.ts';

/** The slots that `Weights` takes at the start of a state. */
const WEIGHT_SLOTS = 6;
// WGSL promises 8 KiB of private memory. These, with a profile's held values, fit in it at four lanes and five channels.
const MOST_LOCAL_FEATURES = 144;
const MOST_PRIVATE_DRAWS = 96;

export interface Generated {
  readonly code: string;
  /** The `Real` values of scratch memory that each thread needs. */
  readonly scratch: number;
}

type Access = (at: Node, atText: string) => string | undefined;

function regionRead({ shared, perExample }: Sampler, array: Node, at: string): string | undefined {
  if (array === shared.input) return `shared_value(${at})`;
  return array === perExample.input ? `example_value(${at})` : undefined;
}

function printRoutine(
  statements: readonly Statement[],
  sampler: Sampler,
  arrays: ReadonlyMap<Node, Access>,
  scratchUsed = 0,
): Generated {
  const { starts, end } = layOutTables(statements, scratchUsed);
  const element = (array: Node, at: Node, atText: string): string => {
    return (
      arrays.get(array)?.(at, atText) ??
      regionRead(sampler, array, atText) ??
      `scratch[scratch_at(${starts.get(array)} + ${atText})]`
    );
  };
  const dialect: Dialect = {
    constant: ({ value, integer }) => (integer ? `i32(${value})` : `Real(${value.toExponential()})`),
    operation: ({ name }, args) => printCall(OPERATIONS[name].wgsl, args),
    element,
    value: (name, text) => `let ${name} = ${text};`,
    total: (name) => `var ${name} = Real(0.0);`,
    loop: (name, from, to, step) => `for (var ${name} = ${from}; ${name} < ${to}; ${name} += ${step})`,
    longestSerialSum: 1_024,
  };
  return { code: print(statements, dialect), scratch: end };
}

export function stateSize({ featureCount }: Sampler, layout: Layout): number {
  return WEIGHT_SLOTS + featureCount * layout.channelsFor().length;
}

function firstSlot({ featureCount }: Sampler, layout: Layout, channel: Channel): number {
  const place = layout.channelsFor().indexOf(channel);
  return place < 0 ? 0 : WEIGHT_SLOTS + place * featureCount;
}

/** The room that a sample's draws take. They are made in pairs. */
function placeDraws({ model }: Sampler): { private: number; scratch: number } {
  const room = 2 * Math.ceil(model.noise.size / 2);
  return room <= MOST_PRIVATE_DRAWS ? { private: room, scratch: 0 } : { private: 0, scratch: room };
}

export function generateSizes(sampler: Sampler, layout: Layout): string {
  const sizes = {
    DRAWS: sampler.model.noise.size,
    PRIVATE_DRAWS: placeDraws(sampler).private,
    FEATURES: sampler.featureCount,
    SHARED_SIZE: sampler.shared.size,
    EXAMPLE_SIZE: sampler.perExample.size,
    ...Object.fromEntries(
      (Object.keys(CHANNELS) as Channel[]).map((channel) => [
        `SLOT_${channel.toUpperCase()}`,
        firstSlot(sampler, layout, channel),
      ]),
    ),
  };
  return Object.entries(sizes)
    .map(([name, size]) => `const ${name} = ${size}u;`)
    .join('\n');
}

/** Sorts features into those whose sums are locals, and runs of neighbours that are added up in storage by a loop. */
function placeFeatures(sampler: Sampler): { local: Feature[]; stored: Feature[] } {
  const scalars = sampler.features.filter(({ size }) => size === 1);
  const local = scalars.slice(0, MOST_LOCAL_FEATURES);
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
 * and `load_constants`, which reads up to `mostHeld` of the prepared values for it once.
 */
export function generateWeigh(sampler: Sampler, mostHeld: number): Generated {
  const { noise } = sampler.model;
  const { local, stored } = placeFeatures(sampler);
  const localStarts = new Set(local.map(({ start }) => start));
  const draws = placeDraws(sampler);
  const known = (at: Node): number => (at as Constant).value;
  const held = new Map<string, string>();
  const hold = (region: Node): [Node, Access] => [
    region,
    (at, text) => {
      const read = regionRead(sampler, region, text) as string;
      if (at.kind === 'constant' && !held.has(read) && held.size < mostHeld) held.set(read, `held${held.size}`);
      return held.has(read) ? `Real(${held.get(read)})` : undefined;
    },
  ];
  const arrays = new Map<Node, Access>([
    hold(sampler.shared.input),
    hold(sampler.perExample.input),
    [noise, (_, at) => (draws.private > 0 ? `private_draws[${at}]` : `scratch[scratch_at(${at})]`)],
    [sampler.sample, (at) => `sample.${SAMPLE_FIELDS[known(at)]}`],
    [
      sampler.featureValues,
      (at, text) =>
        localStarts.has(known(at)) ? `feature${known(at)}` : `scratch[scratch_at(${draws.scratch} + ${text})]`,
    ],
  ]);
  const { code, scratch } = printRoutine(
    sampler.weigh,
    sampler,
    arrays,
    draws.scratch + (stored.length > 0 ? sampler.featureCount : 0),
  );
  const lines = [
    ...local.map(({ start }) => `var<private> feature${start}: Real;`),
    ...[...held.values()].map((name) => `var<private> ${name}: f32;`),
    'fn load_constants() {',
    ...[...held].map(([read, name]) => `  ${name} = vec4f(${read}).x;`),
    '}',
    'fn weigh() -> Sample {',
    '  var sample: Sample;',
    code,
    '  return sample;',
    '}',
  ];
  return { code: lines.join('\n'), scratch };
}

/** `clear_sums`, `add_features` and `store_sums`, for just the channels that each feature is needed in. */
export function generateSums(sampler: Sampler, layout: Layout): string {
  const { local, stored } = placeFeatures(sampler);
  const inState = (channel: Channel, feature: string): string =>
    `states[slot_of(state, SLOT_${channel.toUpperCase()} + ${feature})]`;
  // The w_rest channel reads the w channel's old sum, so the order is reversed.
  const updates = ({ roles }: Feature, value: string, sum: (channel: Channel) => string): string[] =>
    layout
      .channelsFor(roles)
      .reverse()
      .map(
        (channel) =>
          `${sum(channel)} = add_${channel}(${sum(channel)}, ${value}, step${channel === 'w_rest' ? `, ${sum('w')}` : ''});`,
      );
  const eachOf = ({ start, size }: Feature, body: readonly string[]): string[] => [
    `for (var n = ${start}u; n < ${start + size}u; n++) {`,
    ...body.map((line) => `  ${line}`),
    '}',
  ];
  const localSums = local.flatMap(({ start, roles }) =>
    layout.channelsFor(roles).map((channel) => ({ start, channel })),
  );
  const define = (signature: string, body: readonly string[]): string =>
    [`fn ${signature} {`, ...body.map((line) => `  ${line}`), '}'].join('\n');
  return [
    ...localSums.map(({ start, channel }) => `var<private> ${channel}_${start}: f32;`),
    define(
      'clear_sums(state: u32)',
      stored.flatMap((feature) =>
        eachOf(
          feature,
          layout.channelsFor(feature.roles).map((channel) => `${inState(channel, 'n')} = 0.0;`),
        ),
      ),
    ),
    define('add_features(state: u32, step: Step)', [
      ...local.flatMap((feature) =>
        updates(feature, `feature${feature.start}`, (channel) => `${channel}_${feature.start}`),
      ),
      ...stored.flatMap((feature) =>
        eachOf(feature, [
          `let feature = scratch[scratch_at(${placeDraws(sampler).scratch} + i32(n))];`,
          ...updates(feature, 'feature', (channel) => inState(channel, 'n')),
        ]),
      ),
    ]),
    define(
      'store_sums(state: u32)',
      localSums.map(({ start, channel }) => `${inState(channel, `${start}u`)} = ${channel}_${start};`),
    ),
  ].join('\n');
}

/** `pull_back` and the table of terms for one role, or for the diagnostics. */
export function generatePullBack(sampler: Sampler, layout: Layout, role?: Role): Generated {
  const arrays = new Map<Node, Access>([
    [sampler.featureValues, (_, at) => `feature_sum(${at})`],
    [sampler.gradient, (_, at) => `sums[sum_at(${at})]`],
  ]);
  const terms = layout.termsOf(role);
  const fields = terms.map(({ channel, start }) =>
    [firstSlot(sampler, layout, channel), CHANNELS[channel], start].join(', '),
  );
  const { code, scratch } = role
    ? printRoutine(sampler.pullBacks[role], sampler, arrays)
    : { code: '  add_diagnostics(weights, K);', scratch: 0 };
  const lines = [
    `const SUMS_PER_K = ${layout.sumsPerK}u;`,
    `const TERM_SIZE = ${terms[0]?.size ?? DIAGNOSTICS.length};`,
    `const TERMS = array(Term(${fields.join('), Term(')}));`,
    `fn pull_back(weights: Weights, K: f32) {\n${code}\n}`,
  ];
  return { code: lines.join('\n'), scratch };
}
