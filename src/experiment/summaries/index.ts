import type { Study } from '../types.ts';
import { ADVISE_FORMAT, type AdviseSummary } from './advise.ts';
import type { CaviSummary } from './cavi.ts';
import { CAVI_FORMAT } from './cavi.ts';
import { FIT_FORMAT, type FitSummary } from './fit.ts';
import type { SummaryFormat } from './format.ts';
import type { MechanismSummary } from './mechanism.ts';
import { MECHANISM_FORMAT } from './mechanism.ts';
import type { Summary } from './snr.ts';
import { SNR_FORMAT } from './snr-packing.ts';
import { TRAIN_FORMAT, type TrainSummary } from './train.ts';
import type { VaeSummary } from './vae.ts';
import { VAE_FORMAT } from './vae.ts';

export interface SummaryOf {
  readonly snr: Summary;
  readonly train: TrainSummary;
  readonly fit: FitSummary;
  readonly advise: AdviseSummary;
  readonly cavi: CaviSummary;
  readonly vae: VaeSummary;
  readonly mechanism: MechanismSummary;
}

export type AnySummary = SummaryOf[Study];

const FORMATS: { readonly [Name in Study]: SummaryFormat<SummaryOf[Name]> } = {
  snr: SNR_FORMAT,
  train: TRAIN_FORMAT,
  fit: FIT_FORMAT,
  advise: ADVISE_FORMAT,
  cavi: CAVI_FORMAT,
  vae: VAE_FORMAT,
  mechanism: MECHANISM_FORMAT,
};

export function formatOf({ study }: { readonly study: Study }): SummaryFormat<AnySummary> {
  return FORMATS[study];
}
