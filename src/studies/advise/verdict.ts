import type { SnrTables } from '../snr/tables.ts';
import type { Race } from '../train/tables.ts';
import type { AdviseTables, CandidateRow } from './tables.ts';

/** K is large enough when it leaves this share of the gap between the ELBO and the tightest bound, or these nats. */
const [GAP_LEFT, NEGLIGIBLE] = [0.1, 0.01];

const twoDigits = (value: number): number => Number(value.toPrecision(2));

/** The smallest K that gets nearly all of the tightness on offer, since the rest of the budget does more good as M. */
export function chooseK({ bounds }: SnrTables): { K: number; why: string } {
  const rows = bounds.filter(({ objective }) => objective === 'iwae');
  const last = rows[rows.length - 1];
  const gapAt = ({ mean }: (typeof rows)[number]): number => (last.mean ?? 0) - (mean ?? 0);
  const enough = rows.find((row) => row.K > 1 && gapAt(row) <= Math.max(NEGLIGIBLE, GAP_LEFT * gapAt(rows[0]))) ?? last;
  const why =
    enough === last
      ? `the bound is still tightening at K = ${last.K}, the whole budget`
      : `K = ${enough.K} comes within ${Math.max(0.001, twoDigits(gapAt(enough)))} nats of the bound at K = ${last.K}`;
  return { K: enough.K, why };
}

function compare([first, second]: readonly CandidateRow[]): string {
  if (!second) return `${first.estimator} is the only unbiased candidate`;
  return second.noiseInterval[0] > first.noiseInterval[1]
    ? `For the same time, ${second.estimator}, the next best, has ${twoDigits(second.noise / first.noise)} times the variance of ${first.estimator}`
    : `For the same time, the variances of ${first.estimator} and ${second.estimator} cannot be told apart`;
}

/** `racers` are the quietest candidates, in order. */
export function verdictOn(
  racers: readonly CandidateRow[],
  { standings }: Race,
  whyK: string,
  steps: number,
): Pick<AdviseTables, 'recommendation' | 'verdict' | 'reason'> {
  const [leader, ...others] = standings.filter(({ best }) => best);
  const isLevel = ({ behindInterval, diverged }: typeof leader): boolean =>
    diverged <= leader.diverged && !(behindInterval && behindInterval[0] > 0);
  const level = [leader, ...others.filter(isLevel)].map(({ estimator }) => estimator);
  const { estimator, K, M } = racers.find((racer) => level.includes(racer.estimator)) as CandidateRow;
  const rivals = level.filter((label) => label !== estimator);
  const race = `a race of about ${steps} steps`;
  const outcomes = {
    unopposed: '',
    overturned: ` But ${estimator} ends ahead of ${racers[0].estimator} in ${race}.`,
    tied: ` In ${race}, ${estimator} cannot be told apart from ${rivals.join(' or ')}, so ${rivals.length > 1 ? 'any of them' : 'either'} will serve.`,
    confirmed: ` In ${race}, ${estimator} ends ahead.`,
  };
  const contested = rivals.length > 0 ? 'tied' : 'confirmed';
  const verdict = racers.length === 1 ? 'unopposed' : estimator === racers[0].estimator ? contested : 'overturned';
  return {
    recommendation: { estimator, K, M },
    verdict,
    reason: `${compare(racers)}, and ${whyK}.${outcomes[verdict]}`,
  };
}
