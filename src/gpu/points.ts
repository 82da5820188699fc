import memory from '../../shaders/importance/memory.wgsl?raw';
import points from '../../shaders/points/points.wgsl?raw';
import type { PointRunner } from '../engine/backend.ts';
import type { PointJob } from '../engine/density.ts';
import type { Node } from '../ir/node.ts';
import { work } from '../ir/schedule.ts';
import { clamp } from '../math/arrays.ts';
import { regionReads, regionSizes } from './generate-sampler.ts';
import { assembleInLanes, requireShort } from './kernels.ts';
import { MEMORY_COST } from './split.ts';
import { type Pace, Submitter } from './submitter.ts';
import { type Access, constants, define, lanesFor, printWgsl } from './wgsl.ts';
import type { Workspace } from './workspace.ts';

const MOST_VALUES = 2 ** 20;
const MOST_POINTS = 65_536;

export async function openPoints(job: PointJob, workspace: Workspace, pace: Pace): Promise<PointRunner> {
  const { size, resultSize, routine, regions } = job;
  requireShort(routine);
  const lanes = lanesFor(routine, pace.profile);
  const inputs = new Map<Node, Access>([
    ...regionReads(regions),
    [job.deviation, (_, at) => `deviation(${at})`],
    [job.results, (_, at) => `results[of_point(${at})]`],
  ]);
  const visit = printWgsl(routine, inputs, 0, pace.profile);
  const parts = [constants({ SIZE: size }), regionSizes(regions), memory, define('visit()', [visit.code]), points];
  const kernel = assembleInLanes('points', pace.profile, parts, routine, visit);
  const perTeam = lanes * (kernel.teamSize ?? 1);
  const capacity = perTeam * clamp(Math.floor(MOST_VALUES / (size + resultSize) / perTeam), 1, MOST_POINTS / perTeam);
  await workspace.allocate({
    prepared: 4 * (regions.shared.size + regions.perExample.size),
    deviations: 4 * size * capacity,
    results: 4 * resultSize * capacity,
  });
  const submitter = await Submitter.create(workspace, [kernel], pace);
  const cost = lanes * (work(routine) + MEMORY_COST * (size + resultSize));

  async function evaluateSome(deviations: Float64Array, results: Float64Array): Promise<void> {
    const count = deviations.length / size;
    const stride = perTeam * Math.ceil(count / perTeam);
    const threads = stride / lanes;
    await submitter.write('deviations', deviations);
    await submitter.clear('results', 4 * resultSize * stride);
    await submitter.dispatch(kernel, threads, cost, { replicates: threads });
    const found = new Float32Array(await submitter.read('results', 4 * resultSize * stride));
    for (let point = 0; point < count; point++) {
      for (let n = 0; n < resultSize; n++) results[point * resultSize + n] = found[n * stride + point];
    }
  }

  return {
    async evaluate(prepared, deviations) {
      const count = deviations.length / size;
      const results = new Float64Array(count * resultSize);
      await submitter.mark([]);
      await submitter.write('prepared', prepared.values);
      for (let first = 0; first < count; first += capacity) {
        await evaluateSome(
          deviations.subarray(first * size, (first + capacity) * size),
          results.subarray(first * resultSize),
        );
      }
      return results;
    },
    close: () => workspace.destroy(),
  };
}
