/** Input past any of these is refused before work starts. docs/experiments.md lists them for users. */
export const LIMITS = {
  K: 1_048_576,
  particles: 65_536,
  /** Of a sequence, which may then have more than `latents` in all. */
  sequenceSteps: 10_000,
  /** What one run of a particle filter keeps for its gradient. */
  filterValues: 200_000_000,
  valuesOfK: 256,
  replicates: 1_000_000_000,
  shards: 100_000,
  estimators: 64,
  latents: 2_048,
  dataValues: 20_000_000,
  programBytes: 256 * 1024,
  nesting: 200,
  /** Operators on one path from the root of an expression, as in a + b + c + …. */
  expressionDepth: 1_000,
  /** Iterations of loops that draw step by step, or whose sizes change from one iteration to the next. */
  unrolledIterations: 8_192,
  /** Statements, once functions and such loops are written out. */
  inlinedStatements: 200_000,
  callDepth: 16,
  /** Random numbers in one sample from the model. */
  sleepDraws: 65_536,
  formulaLength: 1_000,
  axisValues: 32,
  /** Statements in the code for one sample. A shader compiler can take minutes over a few times this many. */
  shaderStatements: 8_000,
  /** Distinct operations in a compiled program, after unrolling and differentiation. */
  operations: 500_000,
  /** Operations that one stage of compiling makes or looks up. */
  translationSteps: 4_000_000,
  /** Operations that one sample, or the noise-free part of one example, runs with every loop counted. */
  workPerSample: 2_000_000_000,
  /** Values in the arrays that one sample works on. */
  workingValues: 4_000_000,
  /** Values worked out once for the whole batch and kept on the device. */
  preparedValues: 64_000_000,
  /** Gradient coordinates × estimators × values of K. */
  measuredValues: 2_000_000,
  steps: 100_000_000,
  checkpoints: 200,
  /** Estimators × values of K × learning rates × seeds. */
  runs: 4_096,
  /** Estimators × values of K. Each such pair keeps buffers of its own. */
  heats: 128,
  /** Coordinates of θ and φ × runs. */
  trainedValues: 8_000_000,
  /** That the mechanism study draws as arrows. */
  drawnSamples: 256,
  sweeps: 1_000,
  /** Latents × sweeps. */
  updates: 200_000,
  /** Latents under coordinate ascent, unless the posterior is Gaussian. */
  freeFormLatents: 32,
  draws: 16_384,
  /** The samples that `advise` may spend on a step. */
  budget: 4_096,
  imageBytes: 120_000_000,
  /** Of a network: its θ and φ, its runs, and the values that one example's samples pass through it. */
  networkValues: 4_000_000,
  networkRuns: 16,
  activations: 30_000_000,
  linkBytes: 4_000_000,
  /** The longest address that Chrome opens. */
  linkCharacters: 2_000_000,
} as const;

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}
