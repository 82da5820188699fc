import { Density } from '../../engine/density.ts';
import { parseProgram } from '../../lang/parse.ts';
import { ProgramError } from '../../lang/syntax.ts';
import { declarationsIn } from '../../lang/walk.ts';
import { readNumbers } from '../../model/data.ts';
import type { ModelSource } from '../../model/model.ts';
import type { Moments } from './tables.ts';

/** `mean` and `logStd` are the start, unless the program has parameters of its own by those names. */
export function splitStart(source: ModelSource): { density: Density; start: Moments[] } {
  const program = parseProgram(source.source);
  const discrete = declarationsIn(program, 'parameters').find(({ element }) => element === 'int');
  if (discrete)
    throw new ProgramError(discrete.place, `this study needs continuous latents, and "${discrete.name}" is discrete.`);
  const declared = [...declarationsIn(program, 'model parameters'), ...declarationsIn(program, 'guide parameters')].map(
    ({ name }) => name,
  );
  const isStart = (name: string): boolean => ['mean', 'logStd'].includes(name) && !declared.includes(name);
  const density = new Density({
    ...source,
    values: Object.fromEntries(Object.entries(source.values).filter(([name]) => !isStart(name))),
  });
  const [means, logs] = ['mean', 'logStd'].map((name) => {
    const limits = name === 'logStd' ? { lower: -50, upper: 30 } : {};
    return isStart(name) && name in source.values
      ? readNumbers(source.values[name], { element: 'real', shape: [density.size], ...limits }, `values.${name}`)
      : new Float64Array(density.size);
  });
  return { density, start: Array.from(means, (mean, n) => ({ mean, sd: Math.exp(logs[n]) })) };
}
