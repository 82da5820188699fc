import outputs from '../../shaders/importance/outputs.wgsl?raw';
import welford from '../../shaders/lib/welford.wgsl?raw';
import { type Job, rowsPerReplicate } from '../engine/job.ts';
import type { Combinations } from '../engine/layout.ts';
import { constants } from './wgsl.ts';

/** Two sources, then their two factors, as `EntryPair` in shaders/importance/outputs.wgsl. */
function packEntries({ sources, factors }: Combinations): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(2 * sources.length);
  const floats = new Float32Array(words.buffer);
  for (let entry = 0; entry < sources.length; entry++) {
    const at = 2 * entry - (entry % 2);
    words[at] = sources[entry];
    floats[at + 2] = factors[entry];
  }
  return words;
}

/** The source of `output_of`, which combines sums into an output, and the buffer that tells it how. */
export function outputReader(job: Job): { reader: string[]; entries: Uint32Array<ArrayBuffer> } {
  const combinations = job.layout.combinations(rowsPerReplicate(job));
  return {
    reader: [constants({ PAIRS_PER_OUTPUT: combinations.width / 2 }), welford, outputs],
    entries: packEntries(combinations),
  };
}
