import { range, sum } from '../math/arrays.ts';
import { Random, Stream } from '../math/random.ts';
import source from './models/linear-gaussian.stan?raw';
import { type Preset, powersOfTwo, rounded } from './preset.ts';

const D = 20;
const EXAMPLES = 1_024;
const PERTURBATION = 0.01;

export const rainforth: Preset = {
  id: 'rainforth',
  title: 'Rainforth’s Gaussian problem',
  description:
    'The 20-dimensional problem of Rainforth et al. 2018, near its optimum. More samples tighten the IWAE bound and ' +
    'help the model’s gradient, but drown the guide’s. DReG has the same mean, and its SNR rises instead.',
  experiment: () => {
    const random = new Random(2018, Stream.preset).seek(0);
    const normal = (): number[] => [...random.fillNormal(new Float64Array(D))];
    const perturbed = (values: number[]): number[] =>
      normal().map((noise, d) => rounded(values[d] + PERTURBATION * noise));
    const trueMean = normal();
    const x = range(EXAMPLES).map(() => normal().map((noise, d) => rounded(trueMean[d] + Math.SQRT2 * noise)));
    const mu = range(D).map((d) => sum(x.map((example) => example[d])) / EXAMPLES);
    return {
      model: { source },
      data: { D },
      examples: { x },
      batchSize: 1,
      values: {
        mu: perturbed(mu),
        A: range(D).map((row) => perturbed(range(D).map((column) => (row === column ? 0.5 : 0)))),
        b: perturbed(mu.map((value) => value / 2)),
        logStd: range(D).map(() => rounded(0.5 * Math.log(2 / 3))),
      },
      parameters: ['mu', 'b'],
      estimators: ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws'],
      K: powersOfTwo(1_024),
      replicates: 10_000,
    };
  },
};
