// A software adapter's time goes on loads and stores. So where it can, one kernel takes states straight to moments.

import estimates from '../../shaders/importance/estimates.wgsl?raw';
import memory from '../../shaders/importance/memory.wgsl?raw';
import states from '../../shaders/importance/states.wgsl?raw';
import weights from '../../shaders/lib/weights.wgsl?raw';
import welford from '../../shaders/lib/welford.wgsl?raw';
import { type Job, type Pass, rowsPerReplicate } from '../engine/job.ts';
import { DIAGNOSTICS, type Layout, type Series } from '../engine/layout.ts';
import { powerOf } from '../engine/terms.ts';
import type { Node } from '../ir/node.ts';
import { type Statement, work } from '../ir/schedule.ts';
import { range, sum } from '../math/arrays.ts';
import type { Ending } from './ending.ts';
import { firstSlot, regionReads, regionSizes, stateLayout, stateSize } from './generate-sampler.ts';
import { HeldValues } from './held-values.ts';
import { assemble, buffersOf } from './kernels.ts';
import { type Profile, QUAD } from './profile.ts';
import { MEMORY_COST } from './split.ts';
import { type Access, constants, define, known, printWgsl } from './wgsl.ts';

const MOST_STATEMENTS = 1_000;
const RECORD_COST = 16;

/** One term of a series, with its factor at each K. */
interface Ingredient {
  readonly series: Series;
  readonly termStart: number;
  readonly factors: readonly number[];
}

/** Every term that a series has at any K, so that the values of K are not in the shader. */
function ingredientsOf(series: Series): Ingredient[] {
  const starts = new Set(series.mixes.flat().map(([start]) => start));
  return [...starts].map((termStart) => ({
    series,
    termStart,
    factors: series.mixes.map((mix) => sum(mix.map(([start, factor]) => (start === termStart ? factor : 0)))),
  }));
}

/** Whether every index is a constant, so that every value can be a local. */
function isWrittenOut(routine: readonly Statement[], { featureValues }: Pass['sampler']): boolean {
  return routine.every((statement) => {
    if (statement.kind !== 'define') return statement.kind === 'store' && statement.at.kind === 'constant';
    const { kind, args } = statement.node;
    return kind !== 'table' && (args[0] !== featureValues || args[1].kind === 'constant');
  });
}

function generateEstimate(layout: Layout, pass: Pass, ingredients: readonly Ingredient[], profile: Profile): string {
  const { sampler, terms } = pass;
  const held = new HeldValues(profile.heldValues);
  const slots = new Set<number>();
  const pullBacks = terms.all.flatMap(({ role, channel, start }) => {
    const featureSum: Access = (at) => {
      const slot = firstSlot(pass, channel) + known(at);
      slots.add(slot);
      return `normaliser * slot${slot}`;
    };
    const inputs = new Map<Node, Access>([
      ...regionReads(sampler.regions).map(held.holding),
      [sampler.featureValues, featureSum],
      [sampler.gradient, (at) => `sum${start + known(at)}`],
    ]);
    const { code } = printWgsl(sampler.pullBacks[role], inputs);
    return ['{', `let normaliser = normaliser_of(weights, ${powerOf(channel)}u);`, code, '}'];
  });
  const records = layout.allSeries.flatMap((series) => {
    const own = [...ingredients.entries()].filter(([, ingredient]) => ingredient.series === series);
    return range(series.size).map((coordinate) => {
      const value = own.map(([n, { termStart }]) => `factors[${n}] * sum${termStart + coordinate}`);
      const broken = own.map(([, { termStart }]) => `is_beyond_range(sum${termStart + coordinate})`);
      return `record(${series.start + coordinate}u, Output(${value.join(' + ') || '0.0'}, ${['weights.fault', ...broken].join(' + ')}));`;
    });
  });
  const body = [
    ...[...slots].map((slot) => `let slot${slot} = states[slot_of(state, ${slot}u)];`),
    'let diagnostics = diagnostics_of(weights, K);',
    ...range(layout.sumsPerK).map((n) => `var sum${n} = ${n < DIAGNOSTICS.length ? `diagnostics[${n}]` : '0.0'};`),
    ...pullBacks,
    ...records,
  ];
  return [held.declarations(), define('estimate(state: u32, weights: Weights, K: f32)', body)].join('\n');
}

/** See shaders/importance/estimates.wgsl. */
function recipesFor({ layout, traced }: Job, ingredients: readonly Ingredient[]): Float32Array<ArrayBuffer> {
  const { Ks, outputsPerK } = layout;
  const rows = Ks.map((K, kIndex) => {
    const own = [...traced.entries()].filter(([, output]) => Math.floor(output / outputsPerK) === kIndex);
    return [
      K,
      ...ingredients.map(({ factors }) => factors[kIndex]),
      own.length,
      ...own.flatMap(([place, output]) => [output % outputsPerK, place]),
    ];
  });
  const size = Math.max(...rows.map(({ length }) => length));
  const recipes = new Float32Array(size * Ks.length);
  for (const [kIndex, row] of rows.entries()) recipes.set(row, kIndex * size);
  return recipes;
}

/** Nothing, unless a replicate is one row of one pass, and its work is short enough to be written out. */
export function fusedEnding(job: Job, profile: Profile): Ending | undefined {
  const { layout, passes } = job;
  const isOneRow = passes.length === 1 && !job.filter && !job.lanes && rowsPerReplicate(job) === 1;
  if (!isOneRow || layout.outputsPerK > profile.heldOutputs) return undefined;
  const [pass] = passes;
  const routines = pass.terms.all.map(({ role }) => pass.sampler.pullBacks[role]);
  const statements = sum(routines.map(work));
  if (statements > MOST_STATEMENTS || !routines.every((routine) => isWrittenOut(routine, pass.sampler)))
    return undefined;

  const ingredients = layout.allSeries.flatMap(ingredientsOf);
  const parts = [
    constants({ OUTPUTS: layout.outputsPerK, FACTORS: ingredients.length }),
    weights,
    welford,
    stateLayout(pass),
    states,
    regionSizes(pass.sampler.regions),
    memory,
    generateEstimate(layout, pass, ingredients, profile),
    estimates,
  ];
  // There are few threads, and a workgroup keeps to one core.
  const kernel = { ...assemble('estimates', { ...profile, workgroupSize: QUAD }, parts), buffers: buffersOf(pass) };
  const recipes = recipesFor(job, ingredients);
  const cost = MEMORY_COST * stateSize(pass) + statements + RECORD_COST * layout.outputsPerK;
  return {
    startsFrom: 'states',
    kernels: [kernel],
    buffers: { recipes },
    replicateCost: cost * layout.Ks.length,
    run(submitter, tile) {
      const batches = Math.min(tile.batches, tile.replicates);
      const values = { ...tile, examples: 1, recipe_size: recipes.length / layout.Ks.length };
      return submitter.dispatch(kernel, layout.Ks.length * batches, (cost * tile.replicates) / batches, values);
    },
  };
}
