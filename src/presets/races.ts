import { range } from '../math/arrays.ts';
import { Random, Stream } from '../math/random.ts';
import { gaussianProblem } from './gaussian.ts';
import source from './models/mixture-of-five.stan?raw';
import { type Preset, rounded } from './preset.ts';

const MEANS = [-4, -2, 0, 2, 4];
const EXAMPLES = 512;

function mixtureExamples(): number[] {
  const random = new Random(2019, Stream.preset).seek(0);
  const noise = random.fillNormal(new Float64Array(EXAMPLES));
  // Class c has weight c + 1, of 15 in all.
  const classOf = (uniform: number): number => [1, 3, 6, 10, 15].findIndex((upTo) => 15 * uniform < upTo);
  return range(EXAMPLES).map((n) => rounded(MEANS[classOf(random.nextUniform())] + noise[n]));
}

export const RACE_PRESETS: readonly Preset[] = [
  {
    id: 'race-gaussian',
    title: 'Race: IWAE against DReG',
    description:
      'Rainforth’s Gaussian problem, trained from a random start with K = 64. Both estimators climb the same bound. ' +
      'The exact KL shows the guide: DReG’s keeps improving, while IWAE’s is held up by its own noise.',
    experiment: () => {
      const { model, data, examples } = gaussianProblem();
      return {
        study: 'train',
        model,
        data,
        examples,
        batchSize: 4,
        estimators: ['iwae', 'dreg'],
        K: [64],
        steps: 2_000,
        learningRates: [0.01, 0.03],
        schedule: 'cosine',
      };
    },
  },
  {
    id: 'race-mixture',
    title: 'Race: wake, sleep and VIMCO',
    description:
      'A mixture of five Gaussians whose parameters are held at the truth, and a guide that reads x. The latent is ' +
      'discrete, so only score estimators apply. The ELBO shows how near each guide comes to the posterior.',
    experiment: () => ({
      study: 'train',
      model: { source },
      data: { C: MEANS.length },
      examples: { x: mixtureExamples() },
      batchSize: 8,
      values: { priorLogits: MEANS.map((_, c) => rounded(Math.log(c + 1))), means: MEANS },
      freeze: ['priorLogits', 'means'],
      estimators: ['rws', 'sleep', 'rws-sleep', 'vimco'],
      K: [8],
      steps: 600,
      learningRates: [0.03, 0.1],
      yardstickK: 64,
    }),
  },
];
