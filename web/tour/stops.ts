import type { ViewState } from '../../src/sharing/link.ts';

export interface Stop {
  readonly title: string;
  readonly text: string;
  /** The estimators whose formulas go with it. */
  readonly formulas: readonly string[];
  readonly preset: string;
  readonly changes?: Readonly<Record<string, unknown>>;
  readonly view?: ViewState;
}

export const STOPS: readonly Stop[] = [
  {
    title: 'The ELBO and mean-field',
    preset: 'cavi-gaussian',
    view: { step: 0 },
    formulas: ['reparam'],
    text: 'Variational inference moves a guide q toward the posterior by raising the ELBO, the mean of log w = log p(x, z) − log q(z). What it lacks of log p(x) is the KL from q to the posterior. Press Step to raise it one factor at a time. Where no such update is known, we climb its gradient instead.',
  },
  {
    title: 'REINFORCE and reparameterisation',
    preset: 'mechanism',
    view: { estimator: 'reinforce' },
    formulas: ['reinforce', 'reparam'],
    text: 'REINFORCE knows only how good each sample is. It pulls q toward those that beat a baseline b, and pushes it from the rest. Now choose Reparam: it follows the slope at each sample. The mean is the same, and the cloud of estimates is far smaller.',
  },
  {
    title: 'Importance weighting',
    preset: 'mechanism',
    changes: { samples: 16 },
    view: { estimator: 'iwae' },
    formulas: ['iwae'],
    text: 'The log of the mean of K weights is a tighter bound. Its gradient counts each sample by its share of the weight, so a few heavy ones do the work. Each of those carries a large score term, which does not average out. Slide K up, and the true gradient shrinks faster than the cloud.',
  },
  {
    title: 'The signal-to-noise problem',
    preset: 'rainforth',
    changes: { estimators: ['reparam', 'iwae'], replicates: 4_000 },
    formulas: ['iwae'],
    text: 'That has a cost. As K grows, the signal-to-noise ratio of IWAE’s gradient for the guide falls as 1 / √K. Choose mu above the chart: the model’s own gradient gets better, as more samples should make it.',
  },
  {
    title: 'DReG',
    preset: 'tucker',
    changes: { estimators: ['iwae', 'stl', 'dreg'], replicates: 4_000 },
    formulas: ['dreg', 'stl'],
    text: 'The score term can be reparameterised too. That squares the weights and removes the term, with no change in the mean, and the SNR now rises with K. STL just drops the term. It looks best of all, and the table shows that it is biased.',
  },
  {
    title: 'Wake-sleep and the α blend',
    preset: 'mechanism',
    view: { estimator: 'dreg-alpha' },
    formulas: ['rws', 'dreg-alpha'],
    text: 'Reweighted wake-sleep gives the guide a goal of its own: to fit its weighted samples. Choose RWS, and every arrow points from the mean toward its sample. DReG(α) blends the two goals. Slide α from 0, which is DReG, to 1, which has the mean of RWS.',
  },
  {
    title: 'Sequential Monte Carlo',
    preset: 'smc-le',
    changes: { estimators: ['iwae', 'aesmc'], replicates: 128 },
    formulas: ['aesmc'],
    text: 'Over a long sequence, one weight soon dwarfs the rest. A particle filter resamples at each step, so its bound stays near the evidence as T grows: see the gap below. The price is in the genealogy. Few early particles have descendants, and the gradient leaves out how they were chosen.',
  },
];
