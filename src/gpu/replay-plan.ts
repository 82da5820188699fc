import { type Replay, STATISTIC_FIELDS } from '../estimators/replay.ts';
import { work } from '../ir/schedule.ts';
import { firstGroupOf, statisticValueCount } from './generate-replay.ts';
import { type KernelSource, replayKernels } from './kernels.ts';
import type { Profile } from './profile.ts';
import { MEMORY_COST } from './split.ts';
import type { DispatchValues, Submitter } from './submitter.ts';

const STATISTIC_BYTES = 4 * STATISTIC_FIELDS.length;
const MERGE_COST = 12 * MEMORY_COST;

/** Both levels of a statistic add up about √n terms, which keeps f32's rounding small. */
function segmentsOf(groupSize: number): { length: number; count: number } {
  const length = Math.max(64, Math.ceil(Math.sqrt(groupSize)));
  return { length, count: Math.ceil(groupSize / length) };
}

/** The kernels that turn a tile's stored log weights into each sample's replayed coefficients. */
export class ReplayPlan {
  /** Of one sample. */
  readonly cost: number;
  private readonly sources: ReturnType<typeof replayKernels>;
  private readonly formulaCost: number;

  constructor(
    private readonly replay: Replay,
    profile: Profile,
  ) {
    this.sources = replayKernels(replay, profile);
    this.formulaCost = MEMORY_COST * (work(replay.coefficients) + 10);
    this.cost = this.formulaCost + MERGE_COST * replay.statistics.length;
  }

  get kernels(): KernelSource[] {
    return [...this.sources.gathers, this.sources.fold, this.sources.coefficients];
  }

  buffers(rows: number, Ks: readonly number[]): Record<string, number> {
    const { statistics } = this.replay;
    const partials = Ks.flatMap((K) => statistics.map(({ groups }) => groups * segmentsOf(K / groups).count));
    return {
      statistics: 4 * rows * statisticValueCount(this.replay),
      partials: STATISTIC_BYTES * rows * partials.reduce((most, count) => Math.max(most, count)),
    };
  }

  async run(submitter: Submitter, K: number, tile: DispatchValues): Promise<void> {
    const { replay, sources } = this;
    const rows = tile.replicates * tile.examples;
    for (const [number, { groups }] of replay.statistics.entries()) {
      if (K % groups !== 0) continue;
      const { length, count } = segmentsOf(K / groups);
      const values = {
        ...tile,
        end_sample: K,
        groups,
        segment_length: length,
        statistic: firstGroupOf(replay, number),
      };
      await submitter.dispatch(
        sources.gathers[number],
        rows * groups * count,
        Math.min(length, K / groups) * MERGE_COST,
        values,
      );
      await submitter.dispatch(sources.fold, rows * groups, count * MERGE_COST, values);
    }
    await submitter.dispatch(sources.coefficients, rows * K, this.formulaCost, { ...tile, end_sample: K });
  }
}
