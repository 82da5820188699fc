import { groupBy } from '../../math/arrays.ts';
import { type Figure, meanOf } from '../estimate.ts';
import { type Band, type Entry, type Race, type Reading, type RunRow, YARDSTICKS } from './tables.ts';

/** Bounds this close, in nats, are a tie however many seeds there are. */
const NEGLIGIBLE = 0.01;

/** The runs of one estimator, K and learning rate. */
interface Team {
  readonly entry: Entry;
  readonly finishers: readonly RunRow[];
  readonly diverged: number;
  readonly band: Band;
}

function bandOf(readings: readonly Reading[]): Band {
  const fields = YARDSTICKS.flatMap((name) => {
    const { value, interval } = meanOf(readings.map((reading) => reading[name]).filter((own) => own !== null));
    return [
      [name, value],
      [`${name}Interval`, interval],
    ];
  });
  return Object.fromEntries(fields);
}

function teamOf(runs: readonly RunRow[]): Team {
  const [{ estimator, K, learningRate }] = runs;
  const finishers = runs.filter(({ diverged }) => !diverged);
  return {
    entry: { estimator, K, learningRate },
    finishers,
    diverged: runs.length - finishers.length,
    band: bandOf(finishers),
  };
}

/** Runs with one seed share their start, their examples and their noise, so their difference is the quieter. */
function lead(ahead: Team, behind: Team): Figure {
  const bounds = new Map(ahead.finishers.map(({ seed, bound }) => [seed, bound as number]));
  const paired = behind.finishers.filter(({ seed }) => bounds.has(seed));
  return meanOf(paired.map(({ seed, bound }) => (bounds.get(seed) as number) - (bound as number)));
}

function ranked(teams: readonly Team[], name: keyof Reading): Team[] {
  return teams.toSorted((a, b) => a.diverged - b.diverged || (b.band[name] ?? 0) - (a.band[name] ?? 0));
}

/** A large-K bound hardly tells good guides apart, so the ELBO decides between learning rates that tie on it. */
function bestOf(teams: readonly Team[]): Team {
  const [top] = ranked(teams, 'bound');
  const ties = teams.filter((team) => {
    const { value, interval } = lead(top, team);
    const spread = top.band.boundInterval ? top.band.boundInterval[1] - top.band.boundInterval[0] : 0;
    // An erratic learning rate has a wide interval, which must not pass for a tie.
    const isUnresolved = interval !== null && interval[0] <= 0 && (value ?? Infinity) <= spread;
    return team === top || (value ?? Infinity) < NEGLIGIBLE || isUnresolved;
  });
  return ranked(ties, 'elbo')[0];
}

export function raceOf(runs: readonly RunRow[]): Race {
  const heats = groupBy(runs, ({ estimator, K }) => `${K} ${estimator}`).map((heat) =>
    groupBy(heat, ({ learningRate }) => learningRate).map(teamOf),
  );
  const best = ranked(heats.map(bestOf), 'bound');
  return {
    standings: [...best, ...heats.flat().filter((team) => !best.includes(team))].map((team) => {
      const { value: behind, interval: behindInterval } = lead(best[0], team);
      return {
        ...team.entry,
        best: best.includes(team),
        diverged: team.diverged,
        ...team.band,
        behind,
        behindInterval,
      };
    }),
    curves: best.flatMap(({ entry, finishers }) =>
      (finishers[0]?.trace ?? []).map(({ step, samples }, n) => ({
        ...entry,
        step,
        samples,
        ...bandOf(finishers.map(({ trace }) => trace[n])),
      })),
    ),
  };
}
