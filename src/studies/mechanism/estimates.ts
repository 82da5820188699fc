import { Coefficients } from '../../cpu/coefficients.ts';
import type { Estimator } from '../../estimators/estimator.ts';
import { ReplayBuilder } from '../../estimators/replay.ts';
import { sum } from '../../math/arrays.ts';
/** Each sample's terms and each estimate, for every estimator, with the formulas of the other studies. */
export class PlaneEstimates {
  readonly all = new Map<Estimator, number[][]>();
  readonly first = new Map<Estimator, number[][][]>();
  private readonly numbers = new Map<Estimator, [number: number, sign: number][]>();
  private readonly logWeights: Float64Array;
  private readonly coefficients: Coefficients;

  constructor(estimators: readonly Estimator[], K: number) {
    const replay = new ReplayBuilder();
    for (const estimator of estimators) {
      this.numbers.set(estimator, [replay.add(estimator, 'path'), replay.add(estimator, 'score')]);
      this.all.set(estimator, []);
    }
    this.logWeights = new Float64Array(K);
    this.coefficients = new Coefficients(replay.build(), this.logWeights);
  }

  /** `slopes` has each sample's path gradient and then its score. */
  add(logWeights: Float64Array, slopes: readonly (readonly (readonly number[])[])[]): void {
    this.logWeights.set(logWeights);
    this.coefficients.reduce(logWeights.length, 0);
    const values = slopes.map((_, k) => this.coefficients.at(k).slice());
    for (const [estimator, roles] of this.numbers) {
      const term = (role: number, k: number, axis: number): number =>
        roles[role][1] * values[k][roles[role][0]] * slopes[k][role][axis];
      const total = [0, 0];
      for (let k = 0; k < slopes.length; k++)
        for (const axis of [0, 1]) total[axis] += term(0, k, axis) + term(1, k, axis);
      this.all.get(estimator)?.push(total);
      if (!this.first.has(estimator))
        this.first.set(
          estimator,
          [0, 1].map((role) => slopes.map((_, k) => [term(role, k, 0), term(role, k, 1)])),
        );
    }
  }

  momentsOf(estimator: Estimator): { mean: number[]; sd: number[] } {
    const points = this.all.get(estimator) ?? [];
    const mean = [0, 1].map((axis) => sum(points.map((point) => point[axis])) / points.length);
    return {
      mean,
      sd: mean.map((centre, axis) =>
        Math.sqrt(sum(points.map((point) => (point[axis] - centre) ** 2)) / (points.length - 1)),
      ),
    };
  }
}
