import { parseExperiment } from '../experiment/schema.ts';
import { formatOf } from '../experiment/summaries/index.ts';
import { refuseNewerVersion, validate } from '../experiment/validate.ts';
import type { Shared } from './link.ts';

/** A result file's experiment and figures. It is self-contained, so one from someone else cannot name a local file. */
export function readResult(json: Record<string, unknown>): Shared {
  refuseNewerVersion(json, 'result');
  const experiment = parseExperiment(json.experiment);
  return { experiment, summary: validate(formatOf(experiment).schema, json, 'result') };
}
