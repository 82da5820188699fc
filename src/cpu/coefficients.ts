import { CONTEXT_FIELDS, type Replay, STATISTIC_FIELDS } from '../estimators/replay.ts';
import { compileToJavaScript, type Routine } from '../ir/javascript.ts';
import type { Statement } from '../ir/schedule.ts';

const FIELDS = STATISTIC_FIELDS.length;

/** The f64 counterpart of shaders/replay/: a row's statistics, and from them each sample's coefficients. */
export class Coefficients {
  private readonly operands: Routine[];
  private readonly formulas: Routine;
  /** For each statistic, the fields of each group. */
  private readonly byGroup: Float64Array[];
  private readonly logWeight = new Float64Array(1);
  private readonly context = new Float64Array(CONTEXT_FIELDS.length);
  private readonly own: Float64Array;
  private readonly results: Float64Array;
  private K = 0;

  constructor(
    private readonly replay: Replay,
    private readonly logWeights: Float64Array,
  ) {
    const compile = (statements: readonly Statement[]): Routine =>
      compileToJavaScript(statements, [replay.logWeight, replay.context, replay.statisticValues, replay.results]);
    this.operands = replay.statistics.map(({ operand }) => compile(operand));
    this.formulas = compile(replay.coefficients);
    this.byGroup = replay.statistics.map(({ groups }) => new Float64Array(FIELDS * groups));
    this.own = new Float64Array(FIELDS * replay.statistics.length);
    this.results = new Float64Array(replay.coefficientCount);
  }

  /** Finds the statistics of the first K log weights. */
  reduce(K: number, offset: number): void {
    this.K = K;
    this.context.set([0, offset, K]);
    for (const [number, { groups }] of this.replay.statistics.entries()) {
      if (K % groups !== 0) continue;
      for (let group = 0; group < groups; group++) {
        this.byGroup[number].set(
          this.reduceGroup(number, (group * K) / groups, ((group + 1) * K) / groups),
          FIELDS * group,
        );
      }
    }
  }

  at(sample: number): Float64Array {
    return this.evaluate(this.formulas, sample, this.byGroup.length);
  }

  private reduceGroup(number: number, first: number, end: number): number[] {
    let [top, topSample, second, others, sum] = [-Infinity, first, -Infinity, 0, 0];
    for (let sample = first; sample < end; sample++) {
      const [x] = this.evaluate(this.operands[number], sample, number);
      const lesser = Math.min(x, top);
      if (x > top) [top, topSample] = [x, sample];
      if (lesser > second) [second, others] = [lesser, others * Math.exp(second - lesser) + 1];
      else if (lesser > -Infinity) others += Math.exp(lesser - second);
      sum += x;
    }
    const logOthers = second - top + Math.log(others);
    return [top, topSample, logOthers, Math.log1p(Math.exp(logOthers)), sum];
  }

  /** Runs a routine for one sample, with the first `known` statistics of that sample's groups. */
  private evaluate(routine: Routine, sample: number, known: number): Float64Array {
    const { own, byGroup, replay } = this;
    for (let number = 0; number < known; number++) {
      const start = FIELDS * Math.floor((sample * replay.statistics[number].groups) / this.K);
      for (let field = 0; field < FIELDS; field++) own[FIELDS * number + field] = byGroup[number][start + field];
    }
    this.logWeight[0] = this.logWeights[sample];
    this.context[0] = sample;
    routine(this.logWeight, this.context, own, this.results);
    return this.results;
  }
}
