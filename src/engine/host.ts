import { compileToJavaScript } from '../ir/javascript.ts';
import { type Input, Source } from '../ir/node.ts';
import { scheduleWithinLimits } from '../ir/room.ts';
import type { Output } from '../ir/schedule.ts';
import type { Model } from '../model/model.ts';

/** Numbers for some of a model's inputs, in place of those that it was compiled with. */
export type Rebinding = ReadonlyMap<Input, Float64Array>;

export type HostRoutine = (arrays: readonly Float64Array[], example?: number, rebinding?: Rebinding) => void;

/** Compiles work on a model's own data, in f64. The routine takes an array for each of `inputs`. */
export function compileOnHost({ bindings }: Model, outputs: readonly Output[], inputs: readonly Input[]): HostRoutine {
  const routine = compileToJavaScript(scheduleWithinLimits(outputs), [
    ...inputs,
    ...bindings.map(({ input }) => input),
  ]);
  return (arrays, example = 0, rebinding) =>
    routine(
      ...arrays,
      ...bindings.map(({ input, values }) =>
        input.sources & Source.example
          ? values.subarray(example * input.size, (example + 1) * input.size)
          : (rebinding?.get(input) ?? values),
      ),
    );
}
