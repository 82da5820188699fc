import { parseJson } from '../src/data/json.ts';
import { isRecord, located } from '../src/errors.ts';
import { parseExperiment } from '../src/experiment/schema.ts';
import { readResult } from '../src/sharing/stored.ts';
import type { Session } from './session.ts';

/**
 * Opens a result or an experiment, or gives images or a checkpoint to the auto-encoder. A result of the study on show
 * is pinned behind it. Returns false for anything else, which is for the editor.
 */
export async function openFile(file: File, session: Session, isEditing: boolean): Promise<boolean> {
  const { name } = file;
  if (/\.(safetensors|gz|idx)$|idx\d/i.test(name)) {
    session.attach({
      [/safetensors$/i.test(name) ? 'resume' : 'images']: { name, bytes: new Uint8Array(await file.arrayBuffer()) },
    });
    return true;
  }
  const json = !isEditing && /\.json$/i.test(name) ? parseJson({ name, text: await file.text() }) : undefined;
  if (!isRecord(json) || !(isRecord(json.experiment) || isRecord(json.model))) return false;
  try {
    const stored = json.experiment ? readResult(json) : { experiment: parseExperiment(json) };
    if (stored.summary && session.summary && stored.experiment.study === session.experiment.study)
      session.set({ pinned: stored });
    else session.load(stored);
  } catch (error) {
    throw located(name, error);
  }
  return true;
}
