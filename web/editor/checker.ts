// A worker that compiles drafts, so that typing never waits for the compiler.

import { readVariables } from '../../src/data/read.ts';
import { messageOf } from '../../src/errors.ts';
import type { Checked } from '../../src/experiment/check.ts';
import { check } from '../../src/experiment/check.ts';
import { parseExperiment } from '../../src/experiment/schema.ts';
import type { AnyExperiment } from '../../src/experiment/types.ts';
import { parseProgram } from '../../src/lang/parse.ts';
import type { BlockName, Place, Program } from '../../src/lang/syntax.ts';
import { ProgramError } from '../../src/lang/syntax.ts';
import { declarationsIn } from '../../src/lang/walk.ts';
import { groupBy } from '../../src/math/arrays.ts';
import type { Variables } from '../../src/model/model.ts';
import { asStudy, canBecome } from '../conversion.ts';
import type { Draft } from './draft.ts';

export type Verdict =
  | { readonly checked: Checked; readonly experiment: AnyExperiment }
  | { readonly problem: string; readonly place?: Place };

const declares = (program: Program, block: BlockName, name: string): boolean =>
  declarationsIn(program, block).some((own) => own.name === name);

function experimentOf({ base, source, files }: Draft): AnyExperiment {
  const given = Object.fromEntries(
    groupBy(files, ({ field }) => field).map((own) => [own[0].field, readVariables(source, own, own[0].field)]),
  );
  if (source === base.model.source && !given.data && !given.examples) {
    // The base's log evidence is that of its own θ.
    const movesTheta = given.values && declarationsIn(parseProgram(source), 'model parameters').length > 0;
    const evidence = movesTheta && 'logEvidence' in base && { logEvidence: undefined };
    return parseExperiment({ ...base, ...given, ...evidence } as unknown);
  }
  if (base.study === 'vae')
    return parseExperiment({ ...base, ...given, network: undefined, model: { source } } as unknown);
  // Another program or other data is another problem. Only the data that it still declares carries over.
  const program = parseProgram(source);
  const kept = (variables: Variables = {}): Variables =>
    Object.fromEntries(Object.entries(variables).filter(([name]) => !given.data && declares(program, 'data', name)));
  const examples = given.examples ?? kept(base.examples);
  const problem = {
    ...base,
    model: { source },
    data: given.data ?? kept(base.data),
    examples: Object.keys(examples).length > 0 ? examples : undefined,
    freeze: undefined,
    guide: undefined,
  };
  const experiment = asStudy(canBecome(base.study, problem) ? base.study : 'snr', problem);
  return given.values
    ? parseExperiment({
        ...experiment,
        values: given.values,
        ...(experiment.study === 'snr' && { at: undefined }),
      } as unknown)
    : experiment;
}

function verdictOn(draft: Draft): Verdict {
  try {
    const experiment = experimentOf(draft);
    if (experiment.study !== 'vae') return { experiment, checked: check(experiment) };
    // An auto-encoder gets its pixels from the images, so it is checked on a blank one.
    return {
      experiment,
      checked: check({ ...experiment, data: { P: 1, ...experiment.data }, examples: { x: [[0]] } }),
    };
  } catch (error) {
    return { problem: messageOf(error), place: error instanceof ProgramError ? error.place : undefined };
  }
}

self.addEventListener('message', ({ data }: MessageEvent<Draft>) => self.postMessage(verdictOn(data)));
