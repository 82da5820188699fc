import type { Variables } from '../../model/model.ts';

export interface NetworkShape {
  /** The widths of the encoder's hidden layers. The decoder has them in reverse. */
  readonly hidden: readonly number[];
  readonly latents: number;
}

/** The papers' auto-encoder in the lab's language, and its sizes. The number of pixels, P, comes from the images. */
export function autoEncoder({ hidden, latents }: NetworkShape): { model: { source: string }; data: Variables } {
  const widths = hidden.map((_, n) => `H${n + 1}`);
  const declare = (name: string, rows: string, columns: string): string =>
    `  matrix[${rows}, ${columns}] ${name}W;\n  vector[${rows}] ${name}B;`;
  const stack = (
    stem: string,
    sizes: readonly string[],
    input: string,
  ): { declared: string[]; computed: string[] } => ({
    declared: sizes.slice(1).map((size, n) => declare(`${stem}${n + 1}`, size, sizes[n])),
    computed: sizes
      .slice(1)
      .map(
        (size, n) =>
          `  vector[${size}] h${n + 1} = tanh(${stem}${n + 1}W * ${n === 0 ? input : `h${n}`} + ${stem}${n + 1}B);`,
      ),
  });
  const [decoder, encoder] = [
    stack('dec', ['D', ...widths.toReversed()], 'z'),
    stack('enc', ['P', ...widths], 'to_vector(x)'),
  ];
  const [top, last] = [`h${hidden.length}`, `H${hidden.length}`];
  const lines = [
    'data {',
    '  int<lower=1> P; // pixels',
    ...widths.map((width) => `  int<lower=1> ${width};`),
    '  int<lower=1> D; // latents',
    '  array[P] int<lower=0, upper=1> x;',
    '}',
    'model parameters {',
    ...decoder.declared,
    declare('out', 'P', 'H1'),
    '}',
    'parameters {',
    '  vector[D] z;',
    '}',
    'model {',
    '  z ~ normal(0, 1);',
    ...decoder.computed,
    `  x ~ bernoulli_logit(outW * ${top} + outB);`,
    '}',
    'guide parameters {',
    ...encoder.declared,
    declare('mean', 'D', last),
    declare('logStd', 'D', last),
    '}',
    'guide {',
    ...encoder.computed,
    `  z ~ normal(meanW * ${top} + meanB, exp(logStdW * ${top} + logStdB));`,
    '}',
    '',
  ];
  return {
    model: { source: lines.join('\n') },
    data: { ...Object.fromEntries(widths.map((width, n) => [width, hidden[n]])), D: latents },
  };
}
