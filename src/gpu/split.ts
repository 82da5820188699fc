import { type Job, largestK, type Pass, rowsPerReplicate } from '../engine/job.ts';
import { work } from '../ir/schedule.ts';
import { clamp } from '../math/arrays.ts';
import { statisticValueCount } from './generate-replay.ts';
import { stateSize } from './generate-sampler.ts';
import type { Profile } from './profile.ts';
import { lanesFor } from './wgsl.ts';

/** Longer serial sums lose accuracy in f32. */
const LONGEST_SEGMENT = 256;
/** Shorter segments spend more time merging than sampling, unless each sample is slow. */
const SHORTEST_SEGMENT = 8;
/** What one lane of a thread may cost, so that a slice of threads can stay short. */
const MOST_THREAD_COST = 2_000_000;
/** A load or store costs about this many arithmetic statements. */
export const MEMORY_COST = 16;

/** Samples of a row that are drawn in one dispatch, a segment for each thread. */
export interface Wave {
  readonly first: number;
  readonly end: number;
  readonly segmentLength: number;
  readonly segments: number;
}

/** How a job is cut up. It depends on the job and the profile alone, and never on timing, so reruns are identical. */
export interface Split {
  /** For each pass and K, the waves that draw its samples: all of them in a replay, else those beyond the K before. */
  readonly waves: ReadonlyMap<Pass, readonly (readonly Wave[])[]>;
  readonly statesPerRow: number;
  readonly stateSize: number;
  readonly examplesPerTile: number;
  /** The fewest replicates that keep the device busy, and the most that fit in memory. */
  readonly fewestReplicates: number;
  readonly mostReplicates: number;
}

/** A rough cost in statements. Costs only size the work: the time of a submit is measured. */
export function sampleCost(pass: Pass): number {
  return work(pass.sampler.weigh) + 40 * pass.sampler.noise.rowLength + 2 * stateSize(pass) + 100;
}

/** The numbers that a row keeps for replaying: see shaders/importance/row-values.wgsl. */
export function rowValueCount(job: Job): number {
  return job.replay ? (1 + job.replay.coefficientCount) * (largestK(job) + 1) : 0;
}

/** `runs` says how many of a filter's fit in a tile, and the threads that each has. */
export function splitJob(job: Job, profile: Profile, runs?: { most: number; team: number }): Split {
  const { layout, passes } = job;
  const rowCount = rowsPerReplicate(job);
  // A step of training is short, and each level of merging adds a dispatch to it.
  const threadsToFill = job.lanes ? profile.smallestSlice : profile.threadsToFill;
  const laneValues = Math.max(
    0,
    ...passes.map(({ sampler: { regions } }) => regions.perLane.size + regions.perRow.size),
  );
  const { Ks } = layout;
  const floats = profile.bufferBytes / 4;
  const largestState = Math.max(1, ...passes.map(stateSize));
  const capacity = Math.floor(floats / largestState);
  // The most that a row takes in any other buffer.
  const otherValues = Math.max(rowValueCount(job), job.replay ? statisticValueCount(job.replay) : 0, laneValues);
  const rowsWith = (statesPerRow: number): number =>
    Math.max(1, Math.floor(Math.min(capacity / statesPerRow, floats / otherValues)));
  const replicates = clamp(
    Math.floor(floats / (layout.sumsPerK * Ks.length)),
    1,
    Math.min(job.replicates, runs?.most ?? Infinity),
  );
  const segmentsToFill = Math.ceil(threadsToFill / Math.min(rowsWith(Ks.length + 1), replicates * rowCount));
  const segmentsPerWave = clamp(capacity - Ks.length, 1, Math.max(segmentsToFill, 1_024));

  function wavesOf(pass: Pass): Wave[][] {
    const lanes = lanesFor(pass.sampler.weigh, profile);
    const longest = clamp((lanes * MOST_THREAD_COST) / sampleCost(pass), 1, LONGEST_SEGMENT);
    return Ks.map((K, kIndex) => {
      const start = pass.kind === 'replay' ? 0 : (Ks[kIndex - 1] ?? 0);
      const wanted = Math.min(longest, Math.max(SHORTEST_SEGMENT, (K - start) / segmentsToFill));
      const even = (K - start) / Math.ceil((K - start) / wanted);
      const segmentLength = Math.ceil(even / lanes) * lanes;
      const found: Wave[] = [];
      for (let first = start; first < K; first += segmentLength * segmentsPerWave) {
        const end = Math.min(K, first + segmentLength * segmentsPerWave);
        found.push({ first, end, segmentLength, segments: Math.ceil((end - first) / segmentLength) });
      }
      return found;
    });
  }

  const waves = new Map(passes.map((pass) => [pass, wavesOf(pass)]));
  const mostOf = (measure: (own: readonly Wave[], kIndex: number) => number): number =>
    Math.max(1, ...[...waves.values()].flatMap((byK) => byK.map(measure)));
  const widest = mostOf(([{ segments }]) => segments);
  const statesPerRow = mostOf((own, kIndex) => kIndex + own[0].segments + (own.length > 1 ? 1 : 0));
  const examplesPerTile = Math.min(rowCount, rowsWith(statesPerRow));
  const mostReplicates = Math.min(replicates, Math.floor(rowsWith(statesPerRow) / examplesPerTile));
  const fewestReplicates = Math.min(
    mostReplicates,
    Math.ceil(threadsToFill / (runs?.team ?? widest * examplesPerTile)),
  );
  return { waves, statesPerRow, stateSize: largestState, examplesPerTile, fewestReplicates, mostReplicates };
}
