import type { Preset } from './preset.ts';

export const AUTO_ENCODER_PRESETS: readonly Preset[] = [
  {
    id: 'vae',
    title: 'Images: a small auto-encoder',
    description:
      'A network that trains in under a minute even without a GPU, on 2,048 Fashion-MNIST images (Zalando, MIT ' +
      'licence). At the end, the encoder’s gradient is measured against K under IWAE and under DReG.',
    experiment: () => ({
      study: 'vae',
      network: { hidden: [48], latents: 6 },
      steps: 600,
      learningRate: 0.005,
      evaluation: { samples: 5_000, images: 16 },
    }),
  },
  {
    id: 'vae-papers',
    title: 'Images: the papers’ auto-encoder',
    description:
      'Two tanh layers of 200 on each side and 50 latents, as in Burda et al. 2016, on the same images. This is a few ' +
      'thousand steps, not their 3,280 epochs, and it needs a GPU to be quick.',
    experiment: () => ({
      study: 'vae',
      network: { hidden: [200, 200], latents: 50 },
      estimators: ['iwae', 'dreg'],
      K: [8],
      steps: 3_000,
    }),
  },
];
