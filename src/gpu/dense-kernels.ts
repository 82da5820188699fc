import activations from '../../shaders/dense/activations.wgsl?raw';
import binarise from '../../shaders/dense/binarise.wgsl?raw';
import draw from '../../shaders/dense/draw.wgsl?raw';
import gradients from '../../shaders/dense/gradients.wgsl?raw';
import layer from '../../shaders/dense/layer.wgsl?raw';
import outer from '../../shaders/dense/outer.wgsl?raw';
import product from '../../shaders/dense/product.wgsl?raw';
import stageMain from '../../shaders/dense/stage.wgsl?raw';
import sumRows from '../../shaders/dense/sum-rows.wgsl?raw';
import sumSamples from '../../shaders/dense/sum-samples.wgsl?raw';
import weigh from '../../shaders/dense/weigh.wgsl?raw';
import weighting from '../../shaders/dense/weighting.wgsl?raw';
import memory from '../../shaders/importance/memory.wgsl?raw';
import moments from '../../shaders/importance/moments.wgsl?raw';
import rowValues from '../../shaders/importance/row-values.wgsl?raw';
import seededNoise from '../../shaders/importance/seeded-noise.wgsl?raw';
import batch from '../../shaders/lib/batch.wgsl?raw';
import random from '../../shaders/lib/random.wgsl?raw';
import welford from '../../shaders/lib/welford.wgsl?raw';
import type { DenseJob, Stage } from '../engine/dense/runner.ts';
import { fixedInputs, PIXELS_PER_DRAW } from '../engine/dense/runner.ts';
import type { Node } from '../ir/node.ts';
import { range } from '../math/arrays.ts';
import { Stream } from '../math/random.ts';
import type { KernelSource } from './kernels.ts';
import { assemble, requireShort } from './kernels.ts';
import type { Profile } from './profile.ts';
import { adamKernel } from './training-kernels.ts';
import type { Access } from './wgsl.ts';
import { constants, define, printWgsl } from './wgsl.ts';

/**
 * Written out, because a software adapter is slow to read an array at an index that varies. A row past the edge stands
 * for the last one, so the rows go backwards and the real one is written last.
 */
function generateProduct([height, width, depth]: Profile['tile']): string {
  const [rows, quads] = [height, depth / 4].map(range);
  const rightQuad = (quad: number): string[] => range(4).map((t) => `activations[right${4 * quad + t} + offset]`);
  const products = (i: number): string[] => quads.map((quad) => `dot(block[${i * quads.length + quad}], quad${quad})`);
  const column = [
    'let offset = column * stride;',
    ...quads.map((quad) => `let quad${quad} = vec4f(${rightQuad(quad).join(', ')});`),
    ...rows.toReversed().map((i) => `add(result${i} + column, ${products(i).join(' + ')}, first_term == 0u);`),
    'continuing { column += across; break if column >= dispatch.right_size; }',
  ];
  return [
    constants({ TILE_ROWS: height, TILE_COLUMNS: width, TILE_TERMS: depth }),
    define('add_block(first_row: u32, first_term: u32, first_column: u32, across: u32)', [
      ...range(depth).map(
        (t) => `let right${t} = dispatch.right + right_term(min(first_term + ${t}u, dispatch.inner_size - 1u));`,
      ),
      ...rows.map(
        (i) =>
          `let result${i} = dispatch.result + min(first_row + ${i}u, dispatch.left_size - 1u) * dispatch.right_size;`,
      ),
      'let stride = right_stride();',
      'var column = first_column;',
      'loop {',
      ...column.map((line) => `    ${line}`),
      '}',
    ]),
  ].join('\n');
}

export function stageKernel({ routine, reads, writes }: Stage, { model }: DenseJob, profile: Profile): KernelSource {
  const { data, weights } = fixedInputs(model);
  const inputs = new Map<Node, Access>([
    ...[...data].map(([input, start]): [Node, Access] => [input, (_, at) => `prepared[${start} + ${at}]`]),
    ...[...weights].map(([input, start]): [Node, Access] => [input, (_, at) => `shifts[${start} + ${at}]`]),
    ...[...reads, ...writes].map(([input, { level, start }]): [Node, Access] => [
      input,
      (_, at) => `activations[of_${level}(${start} + ${at})]`,
    ]),
  ]);
  requireShort(routine);
  const { code, scratch } = printWgsl(routine, inputs);
  return assemble(
    'stage',
    profile,
    [constants({ SHARED_SIZE: 0, EXAMPLE_SIZE: 0 }), memory, activations, define('stage()', [code]), stageMain],
    1,
    scratch,
  );
}

export type DenseKernels = Readonly<
  Record<
    'binarise' | 'draw' | 'layer' | 'outer' | 'sumRows' | 'sumSamples' | 'weigh' | 'adam' | 'moments',
    KernelSource
  >
>;

export function denseKernels({ gradients: count }: DenseJob, profile: Profile): DenseKernels {
  const kernel = (label: string, ...parts: string[]): KernelSource => assemble(label, profile, [activations, ...parts]);
  const multiplier = (label: string, ...parts: string[]): KernelSource =>
    assemble(label, { ...profile, workgroupSize: profile.tilesPerWorkgroup }, [
      activations,
      ...parts,
      generateProduct(profile.tile),
      product,
    ]);
  return {
    binarise: kernel(
      'binarise',
      constants({ PIXELS_PER_DRAW, BATCH_STREAM: Stream.batch }),
      random,
      batch,
      seededNoise,
      binarise,
    ),
    draw: kernel('draw', random, seededNoise, draw),
    layer: multiplier('layer', layer),
    outer: multiplier('outer product', rowValues, weighting, outer),
    sumRows: kernel('sum of rows', rowValues, weighting, sumRows),
    sumSamples: kernel('sum of samples', rowValues, weighting, sumSamples),
    weigh: kernel('weigh', rowValues, weigh),
    adam: adamKernel(count, 0, [welford, gradients], profile),
    moments: assemble('moments', profile, [welford, gradients, moments]),
  };
}
