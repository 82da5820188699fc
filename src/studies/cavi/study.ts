import { Breather } from '../../engine/breather.ts';
import type { Density } from '../../engine/density.ts';
import { DeviceLimitError, InputError } from '../../errors.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { range } from '../../math/arrays.ts';
import type { ModelSource } from '../../model/model.ts';
import { finiteOrNull } from '../estimate.ts';
import { fitGaussian } from '../fit/automatic.ts';
import { Surveyor } from '../fit/surveyor.ts';
import type { Report, Work } from '../study.ts';
import { unreported } from '../study.ts';
import type { Ascent } from './ascent.ts';
import { MethodRows } from './comparison.ts';
import { ExactAscent } from './exact.ts';
import { Factor } from './factor.ts';
import { FreeFormAscent } from './free-form.ts';
import { Scales } from './scales.ts';
import { splitStart } from './start.ts';
import type { CaviTables, Moments, StepRow } from './tables.ts';
import { findTruth, gaussianShape } from './truth.ts';

export interface CaviSettings {
  readonly sweeps: number;
  readonly seed: number;
}

/** The share of the progress that the ascent stands for. */
const ASCENT_SHARE = 0.7;
/** Past this many, a Gaussian posterior is drawn only in its first latents, and is not compared. */
const MOST_SHOWN = LIMITS.freeFormLatents;

function stepOf(latent: number, factor: Moments): StepRow {
  const row = { latent: latent + 1, mean: factor.mean, sd: factor.sd };
  if (!(factor instanceof Factor)) return row;
  const { grid, masses } = factor;
  return {
    ...row,
    shape: {
      at: Array.from(grid.offsets, (offset) => grid.centre + offset),
      density: Array.from(masses, (mass, n) => Number((mass / grid.widths[n]).toPrecision(4))),
    },
  };
}

/** Mean-field coordinate ascent, and what it is held against. */
export class CaviStudy {
  private readonly density: Density;
  private readonly scales: Scales;
  private readonly exact?: ExactAscent;
  private readonly factors: Moments[];
  private readonly trace = { elbo: [] as number[], quadratureErrors: [] as number[], steps: [] as StepRow[] };
  private found: Omit<CaviTables, keyof CaviStudy['trace'] | 'factors'>;

  constructor(
    source: ModelSource,
    private readonly settings: CaviSettings,
  ) {
    const { density, start } = splitStart(source);
    const { size, isQuadratic } = density;
    if (!isQuadratic && size > LIMITS.freeFormLatents)
      throw new InputError(
        `This posterior is not Gaussian and has ${formatCount(size)} latents. Coordinate ascent then has a limit of ${LIMITS.freeFormLatents}. Use "fit".`,
      );
    if (size * settings.sweeps > LIMITS.updates)
      throw new InputError(`sweeps: this makes more than the limit of ${formatCount(LIMITS.updates)} updates.`);
    this.density = density;
    this.scales = new Scales(density);
    this.factors = [...start];
    const exact = isQuadratic ? new ExactAscent(density, start) : undefined;
    this.exact = exact;
    this.found = {
      updates: 'exact',
      latents: this.scales.freeNames,
      start,
      startElbo: null,
      logEvidence: exact?.logEvidence ?? null,
      logEvidenceError: exact ? 0 : null,
      ...(exact && { posterior: gaussianShape(exact.posterior, range(Math.min(size, MOST_SHOWN))) }),
      comparison: [],
      warnings: [],
    };
  }

  async run(work: Work, report: Report<CaviTables>): Promise<CaviTables> {
    const { density, exact, settings } = this;
    const tell = (progress: number): Promise<void> => report(progress, () => this.tabulate());
    if (exact) await this.ascend(exact, work, unreported);
    if (density.size > MOST_SHOWN) return this.tabulate();
    if (exact) await tell(ASCENT_SHARE);
    await Surveyor.use(density, false, work, async (surveyor) => {
      if (!exact)
        await this.ascend(new FreeFormAscent(surveyor, this.scales.freeNames, this.factors, settings.seed), work, tell);
      await this.compare(surveyor, work, () => tell(ASCENT_SHARE)).catch((error: unknown) => {
        if (!(error instanceof InputError) || error instanceof DeviceLimitError) throw error;
        this.warn(`There is nothing to compare with. ${error.message}`);
      });
    });
    return this.tabulate();
  }

  private async ascend(ascent: Ascent, work: Work, tell: (progress: number) => Promise<void>): Promise<void> {
    const { elbo, quadratureErrors: errors, steps } = this.trace;
    const count = this.settings.sweeps * this.density.size;
    const breather = new Breather(work.signal);
    this.found = { ...this.found, updates: ascent.kind, startElbo: finiteOrNull(await ascent.startElbo()) };
    for (let n = 0; n < count; n++) {
      const latent = n % this.density.size;
      const update = await ascent.update(latent);
      this.factors[latent] = update.factor;
      elbo.push(update.elbo);
      errors.push(update.error);
      steps.push(stepOf(latent, update.factor));
      await breather.breathe();
      await tell((ASCENT_SHARE * (n + 1)) / count);
    }
    const fall = elbo.findIndex((value, n) => value < elbo[n - 1] - errors[n] - errors[n - 1]);
    if (fall > 0)
      this.warn(
        `The ELBO fell by more than its stated error at update ${fall + 1}, so the quadrature is less accurate than stated.`,
      );
  }

  private async compare(surveyor: Surveyor, work: Work, onRound: () => Promise<void>): Promise<void> {
    const {
      density,
      exact,
      settings: { seed },
    } = this;
    const rows = new MethodRows(this.scales, surveyor, seed);
    const fullRank = await fitGaussian(density, 'full-rank', seed, work, onRound);
    const truth = exact
      ? {
          logEvidence: exact.logEvidence,
          error: 0,
          shape: this.found.posterior,
          cloud: rows.cloudOf(exact.posterior),
          doubts: [],
        }
      : await findTruth(density, surveyor, fullRank, seed);
    this.found = {
      ...this.found,
      logEvidence: truth.logEvidence,
      logEvidenceError: truth.error,
      posterior: truth.shape,
    };
    for (const doubt of truth.doubts) this.warn(doubt);
    const [meanField, ...weighted] = await rows.guide(
      await fitGaussian(density, 'mean-field', seed, work, onRound),
      'mean-field',
    );
    const comparison = [
      rows.ascent(this.factors, this.trace.elbo.at(-1) as number),
      meanField,
      ...(await rows.guide(fullRank, 'full-rank')),
      ...weighted,
      rows.rowOf('posterior', truth.cloud, truth.logEvidence, truth.error),
    ];
    this.found = { ...this.found, comparison };
  }

  private warn(warning: string): void {
    this.found = { ...this.found, warnings: [...this.found.warnings, warning] };
  }

  private tabulate(): CaviTables {
    const { elbo, quadratureErrors, steps } = this.trace;
    return {
      elbo: [...elbo],
      quadratureErrors: [...quadratureErrors],
      steps: [...steps],
      factors: this.scales.factorRows(this.factors),
      ...this.found,
    };
  }
}
