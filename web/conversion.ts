import { parseExperiment } from '../src/experiment/schema.ts';
import type { AnyExperiment, Study } from '../src/experiment/types.ts';

const KEPT_DRAWS = 1_000;

/** Whether a study can take an experiment's problem. Some take only one data set, and images have their own. */
export function canBecome(study: Study, from: AnyExperiment): boolean {
  if (study === 'vae' || from.study === 'vae') return study === from.study;
  return !from.examples || !['fit', 'cavi', 'mechanism'].includes(study);
}

/** Another study of the same problem. Training starts afresh, so only the values of frozen parameters carry over. */
export function asStudy(study: Study, from: AnyExperiment): AnyExperiment {
  const { model, data, examples, freeze, seed, guide } = from;
  const values = Object.fromEntries(Object.entries(from.values).filter(([name]) => freeze?.includes(name)));
  const estimators = 'K' in from ? from.estimators : undefined;
  const { resampling, essThreshold } = from;
  const batch = examples && { examples, batchSize: 'batchSize' in from ? from.batchSize : undefined };
  const own = {
    snr: { guide, ...batch, resampling, essThreshold, estimators, at: 'fitted' },
    train: { guide, ...batch, resampling, essThreshold, estimators },
    fit: { draws: KEPT_DRAWS },
    advise: { guide, ...batch },
    cavi: {},
    mechanism: {},
    vae: {},
  };
  return parseExperiment({
    study,
    model,
    data,
    values,
    seed,
    ...(study !== 'cavi' && study !== 'mechanism' && { freeze }),
    ...own[study],
  } as unknown);
}
