import { Breather } from '../../engine/breather.ts';
import { Random, Stream } from '../../math/random.ts';
import { compileModel } from '../../model/compile.ts';
import type { ModelSource } from '../../model/model.ts';
import type { Report, Work } from '../study.ts';
import { type Fitted, fitValues, roundReporter } from './fitted.ts';
import { summarise, type Weighted } from './posterior.ts';
import { drawWeighted } from './proposal.ts';
import { Reporter } from './reporter.ts';
import { Surveyor } from './surveyor.ts';
import type { FitTables } from './tables.ts';

export interface FitSettings {
  readonly seed: number;
  /** How many equally weighted draws the result holds. */
  readonly draws: number;
}

const NOT_YET: FitTables = {
  posterior: [],
  logEvidence: null,
  logEvidenceError: null,
  paretoK: null,
  paretoKInterval: null,
  weighted: 0,
  ess: null,
  quality: null,
  guide: null,
  values: {},
  draws: [],
  warnings: [],
};

const DRAWS_FROM_GUIDE = 16_384;

/** `fill` writes one draw's values, and gives its log weight. */
async function collect(
  reporter: Reporter,
  count: number,
  work: Work,
  fill: (n: number, into: Float64Array) => number,
): Promise<Weighted> {
  const { names } = reporter;
  const [values, logWeights] = [new Float64Array(count * names.length), new Float64Array(count)];
  const breather = new Breather(work.signal);
  for (let n = 0; n < count; n++) {
    logWeights[n] = fill(n, values.subarray(n * names.length));
    if (n % 16 === 0 && breather.isDue) await breather.breathe();
  }
  return { names, values, logWeights, fault: reporter.fault };
}

async function weighAroundGaussian(
  { gaussian, density }: NonNullable<Fitted['direct']>,
  seed: number,
  work: Work,
): Promise<[Weighted, Reporter]> {
  const reporter = new Reporter(density.model, false);
  const { proposal, deviations, logWeights, fault } = await Surveyor.use(density, false, work, (surveyor) =>
    drawWeighted(gaussian, surveyor, seed, reporter.names.length),
  );
  const [centre, noUniforms] = [density.at(proposal.mean), new Float64Array()];
  const weighted = await collect(reporter, logWeights.length, work, (n, into) => {
    reporter.report(deviations.subarray(n * density.size), noUniforms, into, centre);
    return logWeights[n];
  });
  return [{ ...weighted, fault }, reporter];
}

async function weighGuide(source: ModelSource, seed: number, work: Work): Promise<[Weighted, Reporter]> {
  const model = compileModel(source);
  const reporter = new Reporter(model, true);
  const { normal, uniform } = model.wake.noise.counts;
  const [normals, uniforms] = [new Float64Array(normal), new Float64Array(uniform)];
  const random = new Random(seed, Stream.fit, 2);
  work.samples += DRAWS_FROM_GUIDE;
  const weighted = await collect(reporter, DRAWS_FROM_GUIDE, work, (n, into) =>
    reporter.report(random.seek(n).fillNormal(normals), random.fillUniform(uniforms), into),
  );
  return [weighted, reporter];
}

export async function runFit(
  source: ModelSource,
  { seed, draws }: FitSettings,
  work: Work,
  report: Report<FitTables>,
): Promise<FitTables> {
  const { guide, values, doubts, direct } = await fitValues(
    source,
    { seed },
    work,
    roundReporter(report, NOT_YET, 0.8),
  );
  await report(0.8, () => NOT_YET);
  const [weighted, reporter] = direct
    ? await weighAroundGaussian(direct, seed, work)
    : await weighGuide({ ...source, values }, seed, work);
  const summary = summarise(weighted, draws, doubts);
  return { ...summary, guide, values, warnings: [...summary.warnings, ...reporter.warnings] };
}
