import type { Job } from '../engine/backend.ts';
import { clamp } from '../math/arrays.ts';
import { stateSize } from './generate.ts';
import { sampleCost } from './kernels.ts';
import type { Profile } from './profile.ts';

/** Longer serial sums lose accuracy in f32. */
const LONGEST_SEGMENT = 256;
/** Shorter segments spend more time merging than sampling, unless each sample is slow. */
const SHORTEST_SEGMENT = 8;
/** What one thread may cost, so that a slice of threads can stay short. */
const MOST_THREAD_COST = 2_000_000;

/** Samples of a row that are drawn in one dispatch, a segment for each thread. */
export interface Wave {
  readonly first: number;
  readonly end: number;
  readonly segmentLength: number;
  readonly segments: number;
}

/** How a job is cut up. It depends on the job and the profile alone, and never on timing, so reruns are identical. */
export interface Split {
  /** For each K, the waves that draw its samples beyond the K before. */
  readonly waves: readonly (readonly Wave[])[];
  readonly statesPerRow: number;
  readonly examplesPerTile: number;
  /** The fewest replicates that keep the device busy, and the most that fit in memory. */
  readonly fewestReplicates: number;
  readonly mostReplicates: number;
}

export function splitJob(job: Job, profile: Profile): Split {
  const { layout, prepared } = job;
  const { lanes, threadsToFill } = profile;
  const floats = profile.bufferBytes / 4;
  const capacity = Math.floor(floats / stateSize(job.sampler, layout));
  const replicates = clamp(Math.floor(floats / (layout.sumsPerK * layout.Ks.length)), 1, job.replicates);
  const rows = clamp(Math.floor(capacity / (layout.Ks.length + 1)), 1, replicates * prepared.examples);
  const segmentsToFill = Math.ceil(threadsToFill / rows);
  const segmentsPerWave = clamp(capacity - layout.Ks.length, 1, Math.max(segmentsToFill, 1_024));
  const longest = clamp(MOST_THREAD_COST / sampleCost(job), 1, LONGEST_SEGMENT);

  const waves = layout.Ks.map((K, kIndex) => {
    const start = layout.Ks[kIndex - 1] ?? 0;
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

  const widest = Math.max(...waves.map(([{ segments }]) => segments));
  const statesPerRow = Math.max(...waves.map((own, kIndex) => kIndex + own[0].segments + (own.length > 1 ? 1 : 0)));
  const rowsPerTile = Math.max(1, Math.floor(capacity / statesPerRow));
  const examplesPerTile = Math.min(prepared.examples, rowsPerTile);
  const mostReplicates = Math.min(replicates, Math.floor(rowsPerTile / examplesPerTile));
  const fewestReplicates = Math.min(mostReplicates, Math.ceil(threadsToFill / (widest * examplesPerTile)));
  return { waves, statesPerRow, examplesPerTile, fewestReplicates, mostReplicates };
}
