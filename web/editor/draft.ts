import { get, set } from 'idb-keyval';
import type { TextFile } from '../../src/data/json.ts';
import type { FileField } from '../../src/data/read.ts';
import type { AnyExperiment } from '../../src/experiment/types.ts';

/** A model in the editor. Files are kept as they came, because what their columns mean depends on the program. */
export interface Draft {
  /** The experiment that it started from. */
  readonly base: AnyExperiment;
  readonly source: string;
  /** Any files for a field take the place of the base's own values for it. */
  readonly files: readonly (TextFile & { readonly field: FileField })[];
}

export function storedDraft(): Promise<Draft | undefined> {
  return get<Draft>('draft').catch(() => undefined);
}

/** Resolves to whether the browser kept it. */
export function storeDraft(draft: Draft): Promise<boolean> {
  return set('draft', draft).then(
    () => true,
    () => false,
  );
}
