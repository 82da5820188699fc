import * as z from 'zod/mini';
import { type Band, isSameEntry, type Race, type TrainTables } from '../../studies/train/tables.ts';
import {
  type Common,
  common,
  each,
  type Fields,
  fixed,
  interval,
  number,
  type SummaryFormat,
  short,
  toColumns,
  unavailable,
  withRows,
} from './format.ts';

export type TrainSummary = Common & Omit<TrainTables, 'runs' | 'checkpoints'> & Partial<TrainTables>;

export const NAT_DECIMALS = 4;
/** In nats. Long training makes rounding grow, so reruns on another device agree only this far, or statistically. */
const SAME_BOUND = 0.01;

const band = {
  estimator: z.string(),
  K: z.number(),
  learningRate: z.number(),
  bound: number,
  boundInterval: interval,
  elbo: number,
  elboInterval: interval,
  kl: number,
  klInterval: interval,
};

export const race = {
  standings: z.array(
    z.object({ ...band, best: z.boolean(), diverged: z.number(), behind: number, behindInterval: interval }),
  ),
  curves: z.array(z.object({ ...band, step: z.number(), samples: z.number() })),
};

const nats = (value: number): number => fixed(value, NAT_DECIMALS);

function roundBand<Row extends Band>(row: Row): Row {
  return {
    ...row,
    bound: row.bound && nats(row.bound),
    boundInterval: each(row.boundInterval, nats),
    elbo: row.elbo && nats(row.elbo),
    elboInterval: each(row.elboInterval, nats),
    kl: row.kl && short(row.kl),
    klInterval: each(row.klInterval, short),
  };
}

export function packRace({ standings, curves }: Race): Fields {
  const rounded = standings.map((row) => ({
    ...roundBand(row),
    behind: row.behind && nats(row.behind),
    behindInterval: each(row.behindInterval, nats),
  }));
  return { standings: toColumns(rounded), curves: toColumns(curves.map(roundBand)) };
}

function reproduces(rerun: Race, reported: Race): boolean {
  return reported.standings
    .filter(({ best }) => best)
    .every((row) => {
      const bound = rerun.standings.find((other) => isSameEntry(row, other))?.bound;
      if (typeof bound !== 'number' || row.bound === null) return bound === row.bound;
      return Math.abs(bound - row.bound) < Math.max(SAME_BOUND, (row.boundInterval?.[1] ?? row.bound) - row.bound);
    });
}

export const TRAIN_FORMAT: SummaryFormat<TrainSummary> = {
  schema: z.object({
    ...common,
    steps: z.number(),
    examplesRead: z.object({ trace: z.number(), final: z.number(), of: z.number() }),
    ...race,
    unavailable,
  }),
  pack: (summary) => ({ ...summary, ...packRace(summary) }),
  unpack: (packed) => withRows(packed, ['standings', 'curves']),
  reproduces: (rerun, reported) => (rerun.steps === reported.steps ? reproduces(rerun, reported) : undefined),
};
