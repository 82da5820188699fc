import type { Backend } from '../../engine/backend.ts';
import { isSound } from '../../engine/backend.ts';
import { Network } from '../../engine/dense/network.ts';
import type { Draws } from '../../engine/job.ts';
import { layOutSide } from '../../engine/sides.ts';
import { InputError } from '../../errors.ts';
import type { Estimator } from '../../estimators/estimator.ts';
import { essOf, logSumOfExps } from '../../math/arrays.ts';
import { boundValues } from '../../model/coordinates.ts';
import type { Model } from '../../model/model.ts';
import type { Evaluation } from '../evaluate.ts';
import { gradientsOf } from '../gradients.ts';

/** One estimate from each estimator on given noise, by the tiled schedule. */
export async function evaluateTiled(
  model: Model,
  estimators: readonly Estimator[],
  K: number,
  { wake, sleep }: Draws,
  backend: Backend,
): Promise<Evaluation> {
  const network = new Network(model, estimators, {
    seed: 0,
    examples: 1,
    samples: K,
    extras: { [wake ? 'wake' : 'sleep']: [] },
  });
  const runner = await backend.openDense(network.job);
  try {
    await runner.write('weights', 0, boundValues(model));
    let logW: number[] = [];
    for await (const tile of network.tiles(runner, {
      examples: 1,
      samples: K,
      noise: { wake: wake?.rows, sleep: sleep?.rows },
    })) {
      logW = (await network.rowsIn(runner, (network.passes.wake ?? network.passes.sleep)?.samples, tile)).map(
        ([logWeight]) => logWeight,
      );
    }
    const all = await runner.read('gradients', 0, Math.max(1, network.job.gradients));
    const fault = (await runner.fault()) || Number(!all.every(isSound));
    if (fault > 0) throw new InputError(`${network.faults[fault - 1]} The given noise leads there.`);
    return {
      logW,
      bound: logSumOfExps(Float64Array.from(logW)) - Math.log(K),
      ess: essOf(logW),
      gradients: gradientsOf(model, estimators, (estimator, parameter) => {
        const { starts } = layOutSide(model, parameter.side);
        return all.subarray(network.gradientStart(estimator, parameter.side) + (starts.get(parameter) as number));
      }),
    };
  } finally {
    runner.close();
  }
}
