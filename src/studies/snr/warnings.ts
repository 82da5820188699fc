import { formatCount } from '../../limits.ts';
import { UNRELIABLE_PARETO_K } from '../pareto.ts';
import type { PointTables } from './tables.ts';

/** Below this K, one weight can dominate by chance even under a good guide. */
const LEAST_K_FOR_COLLAPSE = 8;
const COLLAPSED_ESS = 2;

export function faultWarning(cause: string | undefined, kept: number, replicates: number): string[] {
  if (kept === replicates) return [];
  const share = `${formatCount(replicates - kept)} of ${formatCount(replicates)}`;
  return [
    `${cause ?? 'A gradient or a coefficient was not finite.'} Up to ${share} replicates held such a sample and were left out, so the figures describe only the rest.`,
  ];
}

/** One warning for all the points of an axis that have the same trouble. `where` names some of them. */
export function weightWarnings(
  points: readonly PointTables[],
  where: (points: readonly PointTables[]) => string,
): string[] {
  const lastEss = ({ ess }: PointTables): PointTables['ess'][number] => ess[ess.length - 1];
  const collapsed = points.filter(
    (point) => lastEss(point).K >= LEAST_K_FOR_COLLAPSE && (lastEss(point).mean ?? Infinity) < COLLAPSED_ESS,
  );
  const heavy = points.filter(
    (point) => !collapsed.includes(point) && (point.weights[0].paretoK ?? 0) > UNRELIABLE_PARETO_K,
  );
  const warnings: string[] = [];
  if (collapsed.length > 0) {
    warnings.push(
      `The weights have collapsed${where(collapsed)}: of ${formatCount(lastEss(collapsed[0]).K)} samples, fewer than two count. ` +
        'The weighted estimators act as if K were 1, and the bounds may both be far below the evidence.',
    );
  }
  if (heavy.length > 0) {
    warnings.push(
      `The weights have a heavy tail${where(heavy)} (Pareto k̂ above ${UNRELIABLE_PARETO_K}). Rare samples dominate, so intervals ` +
        'may be too narrow, and slopes need not reach their limits.',
    );
  }
  return warnings;
}
