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
 * Written out, because a software adapter keeps an array that is indexed in a loop in memory. Each update of a sum is
 * slow there too, so several terms go into one. A term past the end is the last one again, with no weight.
 */
function generateProduct([height, width, depth]: Profile['tile']): string {
  const [rows, quads, terms, fours] = [height, width / 4, depth, depth / 4].map(range);
  const eachCell = (line: (i: number, j: number) => string): string[] =>
    rows.flatMap((i) => quads.map((j) => line(i, j)));
  const term = [
    ...terms.flatMap((t) => [
      `let term${t} = min(term + ${t}u, dispatch.inner_size - 1u);`,
      `let weight${t} = select(0.0, weight_of_term(term${t}), term${t} == term + ${t}u);`,
      `let left_step${t} = term${t} * dispatch.term_stride;`,
      `let right_step${t} = right_term(term${t});`,
      ...quads.map((j) => `let right${t}_${j} = weight${t} * right_at(column${j} + right_step${t});`),
    ]),
    ...fours.flatMap((f) =>
      quads.map(
        (j) =>
          `let block${f}_${j} = mat4x4f(${range(4)
            .map((t) => `right${4 * f + t}_${j}`)
            .join(', ')});`,
      ),
    ),
    ...rows.flatMap((i) => [
      ...fours.map(
        (f) =>
          `let left${i}_${f} = vec4f(${range(4)
            .map((t) => `left_at(row${i} + left_step${4 * f + t})`)
            .join(', ')});`,
      ),
      ...quads.map((j) => `sum${i}_${j} += ${fours.map((f) => `block${f}_${j} * left${i}_${f}`).join(' + ')};`),
    ]),
    `continuing { term += ${depth}u; break if term >= dispatch.inner_size; }`,
  ];
  return [
    constants({ TILE_ROWS: height, TILE_COLUMNS: width }),
    define('multiply(i: u32, j: u32) -> Tile', [
      ...rows.map((i) => `let row${i} = left_start(i + ${i}u);`),
      ...quads.map((j) => `let column${j} = right_starts(j + ${4 * j}u);`),
      ...eachCell((i, j) => `var sum${i}_${j} = vec4f(0.0);`),
      'var term = 0u;',
      'loop {',
      ...term.map((line) => `    ${line}`),
      '}',
      `return Tile(${eachCell((i, j) => `sum${i}_${j}`).join(', ')});`,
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
  const multiply = generateProduct(profile.tile);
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
    layer: kernel('layer', layer, multiply, product),
    outer: kernel('outer product', rowValues, weighting, outer, multiply, product),
    sumRows: kernel('sum of rows', rowValues, weighting, sumRows),
    sumSamples: kernel('sum of samples', rowValues, weighting, sumSamples),
    weigh: kernel('weigh', rowValues, weigh),
    adam: adamKernel(count, 0, [gradients], profile),
    moments: assemble('moments', profile, [gradients, moments]),
  };
}
