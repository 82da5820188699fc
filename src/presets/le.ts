import { range, sum } from '../math/arrays.ts';
import source from './models/mixture-of-twenty.stan?raw';
import { type Preset, powersOfTwo, rounded } from './preset.ts';

const SD = 5;
const classes = range(20);
const means = classes.map((c) => 10 * c);
const x = [18, 77, 126, 164];

function logEvidence(logits: readonly number[]): number {
  const total = sum(logits.map(Math.exp));
  const density = (y: number): number =>
    sum(classes.map((c) => Math.exp(logits[c] - 0.5 * ((y - means[c]) / SD) ** 2)));
  return sum(x.map((y) => Math.log(density(y) / (total * SD * Math.sqrt(2 * Math.PI))))) / x.length;
}

export const le: Preset = {
  id: 'le',
  title: 'Le: a discrete latent',
  description:
    'The mixture of 20 Gaussians of Le et al. 2019, with a guide that is twice as wide as the posterior. Only score ' +
    'estimators apply. More samples help wake-sleep’s guide gradient, and hurt those of VIMCO and IWAE-REINFORCE.',
  experiment: () => {
    const priorLogits = classes.map((c) => rounded(Math.log(c + 5)));
    // The posterior's logits, with four times the variance.
    const precision = 1 / (2 * SD) ** 2;
    return {
      model: { source },
      data: { C: classes.length, means },
      examples: { x },
      values: {
        priorLogits,
        slope: means.map((mean) => rounded(precision * mean)),
        intercept: means.map((mean, c) => rounded(priorLogits[c] - (precision * mean ** 2) / 2)),
      },
      parameters: ['priorLogits', 'intercept'],
      estimators: ['reinforce', 'rws', 'vimco', 'ovis', 'iwae-reinforce', 'sleep'],
      K: powersOfTwo(128),
      replicates: 1_000,
      logEvidence: rounded(logEvidence(priorLogits)),
    };
  },
};
