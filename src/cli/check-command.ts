import { InputError } from '../errors.ts';
import type { Checked } from '../experiment/check.ts';
import { check } from '../experiment/check.ts';
import { parseProblem } from '../experiment/schema.ts';
import { formatCount } from '../limits.ts';
import { groupBy } from '../math/arrays.ts';
import { inlineFiles, within } from './load.ts';
import { printable, wrap } from './terminal.ts';

interface Flags {
  readonly json?: boolean;
  readonly wgsl?: boolean;
  readonly [field: string]: unknown;
}

function describe({ needs, latents, parameters, estimators, unavailable, warnings }: Checked): string {
  if (latents === null)
    return wrap(`The syntax and names are sound. To check the rest, give --data with: ${needs.join(', ')}.`, '  ');
  const lines = [
    `Latents: ${formatCount(latents)}. Parameters: ${parameters.map(({ name, shape }) => (shape.length > 0 ? `${name}[${shape}]` : name)).join(', ') || 'none'}.`,
    `These apply: ${estimators.join(', ')}.`,
    ...groupBy(unavailable, ({ reason }) => reason).map(
      (group) => `Not ${group.map(({ estimator }) => estimator).join(', ')}: ${group[0].reason}`,
    ),
    ...warnings,
  ];
  return lines.map((line) => wrap(line, '  ')).join('\n');
}

/** Goes on past a file that is refused, and fails at the end. */
export async function checkCommand(files: readonly string[], { json, wgsl, ...fields }: Flags): Promise<void> {
  const reports: object[] = [];
  const faults: string[] = [];
  for (const file of files) {
    try {
      const checked = await within(file, async () =>
        check(parseProblem(await inlineFiles({ model: { file }, ...fields }, '.'))),
      );
      reports.push({ file, ...checked, wgsl: wgsl ? checked.wgsl : undefined });
      if (!json) console.log(printable((wgsl && checked.wgsl) || `${file}\n${describe(checked)}`));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      reports.push({ file, error: error.message });
      faults.push(error.message);
    }
  }
  if (json) console.log(JSON.stringify(files.length > 1 ? reports : reports[0]));
  if (faults.length > 0)
    throw new InputError(
      [...faults, ...(files.length > 1 ? [`${faults.length} of ${files.length} programs were refused.`] : [])].join(
        '\n',
      ),
    );
}
