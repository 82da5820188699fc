// The tables of a `vae` result. They hold no tensor: those are in checkpoints. Intervals are 95%.

import type { Unavailable } from '../../estimators/lineup.ts';
import type { Interval } from '../estimate.ts';

/** The K of a reading's bound. */
export const READING_SAMPLES = 8;

export interface RunName {
  readonly estimator: string;
  readonly K: number;
}

/** Held-out figures are means over images, in nats. */
export interface ReadingRow extends RunName {
  readonly step: number;
  readonly bound: number | null;
  readonly boundInterval: Interval | null;
  /** Latents whose mean under the guide has a variance over the images above 0.01. */
  readonly activeUnits: number;
}

export interface LikelihoodRow extends RunName {
  readonly logLikelihood: number | null;
  readonly interval: Interval | null;
  /** The best run's less this one's, paired by image. */
  readonly behind: number | null;
  readonly behindInterval: Interval | null;
}

export interface LayerRow extends RunName {
  readonly step: number;
  /** A parameter, or `encoder` or `decoder` for all of theirs together. */
  readonly layer: string;
  readonly totalVariance: number | null;
  readonly totalVarianceInterval: Interval | null;
  readonly snr: number | null;
  readonly snrInterval: Interval | null;
}

/** Each is a strip of images, one after another, with a byte for each pixel, in base64. */
export interface PictureRow extends RunName {
  readonly originals: string;
  readonly reconstructions: string;
  readonly samples: string;
}

export interface VaeTables {
  /** The steps taken so far, and those that a checkpoint came with. */
  readonly steps: number;
  readonly resumedAt: number;
  readonly images: {
    readonly height: number;
    readonly width: number;
    readonly training: number;
    readonly heldOut: number;
    readonly fingerprint: string;
  };
  readonly readings: readonly ReadingRow[];
  readonly likelihoods: readonly LikelihoodRow[];
  /** Along the first run. */
  readonly layers: readonly LayerRow[];
  readonly pictures?: readonly PictureRow[];
  readonly unavailable: readonly Unavailable[];
  readonly warnings: readonly string[];
}
