import { parseExperiment } from '../src/experiment/schema.ts';
import type { AnyExperiment, Study } from '../src/experiment/types.ts';

export const STUDY_NAMES: Readonly<Record<Study, string>> = {
  snr: 'Signal and noise',
  train: 'Race',
  fit: 'Fit',
  advise: 'Advice',
  cavi: 'Coordinate ascent',
  vae: 'Auto-encoder',
};

const KEPT_DRAWS = 1_000;

export function reasonAgainst(study: Study, { examples }: AnyExperiment): string | undefined {
  return ['fit', 'cavi'].includes(study) && examples
    ? 'This study is of one data set, and this problem has many examples.'
    : undefined;
}

/** Another study of the same problem. Training starts afresh, so only the values of frozen parameters carry over. */
export function asStudy(study: Study, from: AnyExperiment): AnyExperiment {
  const { model, data, examples, freeze, seed, guide } = from;
  const values = Object.fromEntries(Object.entries(from.values).filter(([name]) => freeze?.includes(name)));
  const estimators = 'K' in from ? from.estimators : undefined;
  const batch = examples && { examples, batchSize: 'batchSize' in from ? from.batchSize : undefined };
  const own = {
    snr: { guide, ...batch, estimators, at: 'fitted' },
    train: { guide, ...batch, estimators },
    fit: { draws: KEPT_DRAWS },
    advise: { guide, ...batch },
    cavi: {},
    vae: {},
  };
  return parseExperiment({
    study,
    model,
    data,
    values,
    seed,
    ...(study !== 'cavi' && { freeze }),
    ...own[study],
  } as unknown);
}
