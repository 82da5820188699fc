import type { Node } from '../ir/node.ts';
import type { Access } from './wgsl.ts';
import { define } from './wgsl.ts';

/** Keeps prepared values in private variables, on adapters where a load costs more than a register. */
export class HeldValues {
  private readonly names = new Map<string, string>();

  constructor(private readonly most: number) {}

  readonly holding = ([region, access]: [Node, Access]): [Node, Access] => [
    region,
    (at, text) => {
      const { names } = this;
      const read = access(at, text);
      if (at.kind === 'constant' && !names.has(read) && names.size < this.most) names.set(read, `held${names.size}`);
      return names.has(read) ? `Real(${names.get(read)})` : read;
    },
  ];

  /** The variables that the code so far reads, and `load_constants`, which fills them. */
  declarations(): string {
    return [
      ...[...this.names.values()].map((name) => `var<private> ${name}: f32;`),
      define(
        'load_constants()',
        [...this.names].map(([read, name]) => `${name} = vec4f(${read}).x;`),
      ),
    ].join('\n');
  }
}
