// One way of drawing samples, as stages between matrix products. Each sample is first differentiated with weight 1, as
// far as its features. An estimator then only weights rows, and takes each example's sums back through its own layers.

import type { Role } from '../../estimators/record.ts';
import { ROLES } from '../../estimators/record.ts';
import type { Graph } from '../../ir/graph.ts';
import type { Input, Node } from '../../ir/node.ts';
import { isNoisy, LEARNED, Source } from '../../ir/node.ts';
import { listed, mapOutputs } from '../../ir/outputs.ts';
import type { Adjoint, Derivatives } from '../../ir/reverse.ts';
import { reverse } from '../../ir/reverse.ts';
import type { Value } from '../../lang/value.ts';
import { groupBy, product } from '../../math/arrays.ts';
import type { Layer } from '../../model/layers.ts';
import type { Draw, Model, Parameter, Side } from '../../model/model.ts';
import { FeatureSet } from '../features.ts';
import { compilePrologue } from '../prepare.ts';
import { plain, RoutineBuilder } from '../routines.ts';
import { reverseToCut } from '../sampler.ts';
import { sideOf, sourcesOf } from '../sides.ts';
import type { Arena } from './arena.ts';
import type { DenseStep, Filled, Product } from './interleave.ts';
import { filledBy, interleave } from './interleave.ts';
import type { Level, Slot } from './runner.ts';

/** A layer with its arrays: what it multiplies, and the derivatives in that and in its product. */
interface Placed extends Layer {
  readonly level: Level;
  readonly from: Input;
  readonly fromSlope: Input;
  readonly productSlope: Input;
}

/** The sum over rows of left × rightᵀ is part of a parameter's gradient. */
export interface Outer {
  readonly parameter: Parameter;
  readonly left: Slot;
  readonly right?: Slot;
}

/** How a role's gradient leaves the samples. */
export interface RoleExit {
  readonly outers: readonly Outer[];
  readonly features: Slot;
  readonly sums: Slot;
}

export class DensePass {
  readonly noise: Slot;
  /** Each sample's log weight, and its fault. */
  readonly samples: Slot;
  readonly extras: readonly Slot[];
  readonly steps: readonly DenseStep[];
  readonly exits = new Map<Role, RoleExit>();
  /** From the sums of features to the gradient. */
  readonly sides = new Map<Side, { readonly steps: readonly DenseStep[]; readonly outers: readonly Outer[] }>();

  private readonly g: Graph;
  /** An example's layer in log q has the value of the one that made the draw, so it is worked out only once. */
  private readonly twins = new Map<Node, Node>();

  /** `extras` are values of each sample to keep. */
  constructor(
    private readonly model: Model,
    private readonly arena: Arena,
    readonly draw: Draw,
    roles: ReadonlySet<Role>,
    faults: string[],
    extras: readonly Value[] = [],
  ) {
    const { g } = model;
    const { noise } = draw;
    this.g = g;
    this.noise = arena.place(g.input(noise.rowLength), 'sample');
    arena.alias(noise.inputs.normal, { ...this.noise, size: noise.uniformsStart });
    arena.alias(noise.inputs.uniform, {
      level: 'sample',
      start: this.noise.start + noise.uniformsStart,
      size: noise.rowLength - noise.uniformsStart,
    });

    const layers = this.placeLayers(draw.layers ?? []);
    const builder = new RoutineBuilder(model, noise.inputs.normal, LEARNED);
    const { fixedChecks, fault } = builder.sortChecks(draw.checks, faults);
    compilePrologue({ model, regions: builder.regions, offset: g.real(0), fixedChecks })([0]);
    const samples = g.input(2);
    const kept = extras.map((value) => {
      const { loops, body } = g.nest(value.shape, (at) => g.toReal(value.at(at)));
      return filledBy(g, g.input(product(value.shape)), 'sample', [{ loops, at: g.position(loops), value: body }]);
    });

    const sources = sourcesOf(roles);
    const ofSamples = layers.filter(({ level }) => level === 'sample');
    const back = this.backThrough(ofSamples, sources, (seeds) =>
      reverseToCut(g, [{ node: draw.logWeight, loops: [], value: g.real(1) }, ...seeds], roles),
    );
    const gathered = [...roles].map((role) => {
      const features = new FeatureSet(g, builder.splitter);
      const seeds = back.stopped
        .filter(({ node }) => node.sources & Source[role])
        .map(({ node, loops, value }) => ({
          loops,
          node: this.plain([node])[0],
          value: features.sumOf(this.plain([value])[0], [role]),
        }));
      const [own, sums] = (['sample', 'example'] as const).map((level) =>
        arena.place(features.values, level, features.count),
      );
      return {
        role,
        seeds,
        own,
        sums,
        array: { target: features.values, level: 'sample' as const, outputs: features.outputs() },
      };
    });

    const arrays: Filled[] = [
      ...layers.map(({ from, level, vector }) => filledBy(g, from, level, [vector])),
      { target: samples, level: 'sample', outputs: listed(g, samples, [draw.logWeight, fault]) },
      ...kept,
      ...back.arrays,
      ...gathered.map(({ array }) => array),
    ];
    const forward = layers.map(
      ({ parameter, from, product: into, level }): Product => ({ parameter, isTransposed: false, from, into, level }),
    );
    this.steps = this.interleave(arrays, [...forward, ...back.products]);
    this.samples = arena.place(samples, 'sample');
    this.extras = kept.map(({ target }) => arena.place(target, 'sample'));
    for (const { role, own, sums } of gathered)
      this.exits.set(role, { features: own, sums, outers: this.outersOf(ofSamples, Source[role]) });
    for (const group of groupBy(gathered, ({ role }) => sideOf(role)))
      this.addSide(
        sideOf(group[0].role),
        group.flatMap(({ seeds }) => seeds),
        layers.filter(({ level }) => level === 'example'),
      );
  }

  private plain(nodes: readonly Node[]): Node[] {
    const originals = new Map([
      ...this.twins,
      ...this.model.parameters.map(({ table, input }) => [table, input] as const),
    ]);
    return this.g.rewrite(plain(this.model, nodes), (node) => originals.get(node));
  }

  private placeLayers(layers: readonly Layer[]): Placed[] {
    const { g } = this;
    const placed: Placed[] = [];
    for (const layer of layers) {
      const level = isNoisy(layer.product) ? 'sample' : 'example';
      const [value] = this.plain([layer.vector.value]);
      const original =
        level === 'example' && placed.find((own) => own.parameter === layer.parameter && own.vector.value === value);
      const [rows, columns] = layer.parameter.shape;
      if (original) this.twins.set(layer.product, original.product);
      else
        placed.push({
          ...layer,
          level,
          vector: level === 'example' ? { ...layer.vector, value } : layer.vector,
          from: g.input(columns),
          fromSlope: g.input(columns, level === 'sample' ? Source.noise : 0),
          productSlope: g.input(rows),
        });
    }
    return placed;
  }

  /** The derivatives in these layers' products, each of which a transposed product takes to the layer's vector. */
  private backThrough(
    layers: readonly Placed[],
    sources: number,
    differentiate: (seeds: Adjoint[]) => Derivatives,
  ): Derivatives & { arrays: Filled[]; products: Product[] } {
    const { g } = this;
    const passing = layers.filter(({ vector }) => vector.value.sources & sources);
    const { inputs, stopped } = differentiate(
      passing.map(({ vector: { loops, at, value }, fromSlope }) => ({
        node: value,
        loops,
        value: g.load(fromSlope, at),
      })),
    );
    return {
      inputs,
      stopped,
      arrays: layers
        .filter(({ product: own }) => own.sources & sources)
        .map(({ productSlope, level, product: own }) => filledBy(g, productSlope, level, inputs.get(own) ?? [])),
      products: passing.toReversed().map(({ parameter, productSlope, fromSlope, level }) => ({
        parameter,
        isTransposed: true,
        from: productSlope,
        into: fromSlope,
        level,
      })),
    };
  }

  private outersOf(layers: readonly Placed[], sources: number): Outer[] {
    return layers
      .filter((layer) => layer.sources & sources)
      .map(({ parameter, productSlope, from, level }) => ({
        parameter,
        left: this.arena.place(productSlope, level),
        right: this.arena.place(from, level),
      }));
  }

  private addSide(side: Side, seeds: readonly Adjoint[], layers: readonly Placed[]): void {
    const { g } = this;
    const sources = sourcesOf(ROLES.filter((role) => sideOf(role) === side));
    const back = this.backThrough(layers, sources, (own) => reverse(g, [...seeds, ...own], sources));
    const direct = this.model.parameters.filter(({ input }) => back.inputs.has(input));
    const arrays = direct.map(({ input }) => filledBy(g, g.input(input.size), 'example', back.inputs.get(input) ?? []));
    const steps = this.interleave([...back.arrays, ...arrays], back.products);
    this.sides.set(side, {
      steps,
      outers: [
        ...this.outersOf(layers, sources),
        ...direct.map((parameter, n) => ({ parameter, left: this.arena.place(arrays[n].target, 'example') })),
      ],
    });
  }

  private interleave(arrays: readonly Filled[], products: readonly Product[]): DenseStep[] {
    return interleave(
      this.arena,
      arrays.map((array) => ({ ...array, outputs: mapOutputs(array.outputs, (roots) => this.plain(roots)) })),
      products,
    );
  }
}
