import { isSound } from '../engine/backend.ts';
import type { Filter } from '../engine/filter.ts';
import type { Job, Lanes } from '../engine/job.ts';
import { SAMPLE_FIELDS } from '../engine/sampler.ts';
import type { Channel } from '../engine/terms.ts';
import { FILTER_GRADIENTS } from '../estimators/record.ts';
import type { Routine } from '../ir/javascript.ts';
import { dot, logSumOfExps, range } from '../math/arrays.ts';
import { chooseAncestors } from './resample.ts';
import { RowRunner } from './rows.ts';

/** Particles between pauses. */
const PARTICLES_PER_PAUSE = 4_096;

/** What a run keeps of one step. */
export interface Generation {
  /** Particle by particle, as distances from the sequence's centre. */
  readonly states: Float64Array;
  readonly noise: Float64Array;
  /** Among the particles of the step before. */
  readonly ancestors: Uint32Array;
  /** Normalised. */
  readonly weights: Float64Array;
  resamples: boolean;
  /** This step's part of the bound, with its offset. */
  gain: number;
}

/** The f64 counterpart of shaders/filter/, at one K. */
export class FilterRunner extends RowRunner {
  fault = 0;
  /** Without the offsets. */
  bound = 0;
  readonly generations: readonly Generation[];

  private readonly weigh: Routine;
  private readonly retrace: Routine;
  private readonly parent: Float64Array;
  private readonly noise: Float64Array;

  constructor(
    job: Job,
    private readonly filter: Filter,
    private readonly K: number,
    private readonly keptLogWeights?: Float64Array,
  ) {
    super(job, filter);
    const {
      sampler,
      sequence: { steps, stateSize, parent, noise },
    } = filter;
    this.weigh = this.compile(sampler.weigh, [parent, noise.inputs.normal, sampler.sample, filter.state]);
    this.retrace = this.compile(filter.retrace, [
      parent,
      noise.inputs.normal,
      filter.sent,
      sampler.featureValues,
      filter.parentPull,
    ]);
    [this.parent, this.noise] = [new Float64Array(stateSize), new Float64Array(stateSize)];
    this.generations = range(steps).map(() => ({
      states: new Float64Array(K * stateSize),
      noise: new Float64Array(K * stateSize),
      ancestors: new Uint32Array(K),
      weights: new Float64Array(K),
      resamples: true,
      gain: 0,
    }));
  }

  *forward(replicate: number, repeat: number, lanes?: Lanes): Generator<void> {
    const { K, filter, generations } = this;
    const [logWeights, uniforms] = [new Float64Array(K), new Float64Array(K)];
    this.enterReplicate(replicate, lanes);
    this.fault = this.bound = 0;
    for (const [step, generation] of generations.entries()) {
      const { weights } = generation;
      const { offset, spare } = this.propose(step, repeat, logWeights, uniforms);
      const logTotal = logSumOfExps(logWeights);
      for (let k = 0; k < K; k++) weights[k] = Math.exp(logWeights[k] - logTotal);
      this.bound += logTotal - Math.log(K);
      generation.gain = offset + logTotal - Math.log(K);
      generation.resamples = 1 < filter.threshold * K * dot(weights, weights);
      const ancestors = generations[step + 1]?.ancestors;
      if (ancestors && generation.resamples) chooseAncestors(filter.scheme, weights, uniforms, spare, ancestors);
      for (let k = 0; k < K && ancestors; k++) {
        logWeights[k] = generation.resamples ? 0 : logWeights[k] - logTotal + Math.log(K);
        if (!generation.resamples) ancestors[k] = k;
      }
      if (((step + 1) * K) % PARTICLES_PER_PAUSE < K) yield;
    }
  }

  /** Adds a channel's terms to a row of sums. */
  *backward(channel: Channel, sums: Float64Array): Generator<void> {
    const { K, filter, generations } = this;
    const size = filter.sequence.stateSize;
    const terms = filter.terms.all.filter((term) => term.channel === channel);
    const hasScore = channel === FILTER_GRADIENTS.indexOf('score');
    const [features, sent, parentPull] = [filter.sampler.featureCount, 1 + size, size].map(
      (length) => new Float64Array(length),
    );
    let [pulls, earlierPulls] = [new Float64Array(K * size), new Float64Array(K * size)];
    let [children, earlierChildren] = [new Float64Array(K), new Float64Array(K)];
    let [weights, reward] = [generations[generations.length - 1].weights, 0];
    for (let step = generations.length - 1; step >= 0; step--) {
      const generation = generations[step];
      if (generation.resamples) weights = generation.weights;
      this.enterExample(step);
      for (const values of [features, earlierPulls, earlierChildren]) values.fill(0);
      for (let k = 0; k < K; k++) {
        const ancestor = this.enterParticle(step, k);
        sent[0] = weights[k] + (hasScore ? reward * (children[k] - K * weights[k]) : 0);
        for (let n = 0; n < size; n++) {
          this.noise[n] = generation.noise[k * size + n];
          sent[1 + n] = pulls[k * size + n];
          parentPull[n] = 0;
        }
        this.retrace(
          filter.prepared.values,
          this.region,
          this.laneValues,
          this.rowValues,
          this.parent,
          this.noise,
          sent,
          features,
          parentPull,
        );
        for (let n = 0; n < size; n++) earlierPulls[ancestor * size + n] += parentPull[n];
        earlierChildren[ancestor]++;
      }
      for (const term of terms) this.addTerm(term, features, sums);
      [pulls, earlierPulls, children, earlierChildren] = [earlierPulls, pulls, earlierChildren, children];
      reward += generation.gain;
      if (((step + 1) * K) % PARTICLES_PER_PAUSE < K) yield;
    }
  }

  /** Adds each particle's log weight to what it carries. */
  private propose(
    step: number,
    repeat: number,
    logWeights: Float64Array,
    uniforms: Float64Array,
  ): { offset: number; spare: number } {
    const { K, filter, noise, generations } = this;
    const generation = generations[step];
    const [sample, pair, state] = [SAMPLE_FIELDS.length, 2, noise.length].map((length) => new Float64Array(length));
    const rowLength = filter.sequence.noise.rowLength + 2;
    let spare = 0;
    this.enterExample(step);
    for (let k = 0; k < K; k++) {
      if ('rows' in filter.noise) {
        const row = filter.noise.rows.subarray((step * K + k) * rowLength);
        noise.set(row.subarray(0, noise.length));
        pair[0] = row[rowLength - 2];
      } else {
        this.random.seek(k, repeat * generations.length + step, this.address).fillNormal(noise);
        this.random.fillUniform(pair);
      }
      this.enterParticle(step, k);
      this.weigh(
        filter.prepared.values,
        this.region,
        this.laneValues,
        this.rowValues,
        this.parent,
        noise,
        sample,
        state,
      );
      for (let n = 0; n < noise.length; n++) {
        generation.noise[k * noise.length + n] = noise[n];
        generation.states[k * noise.length + n] = state[n];
      }
      this.fault = Math.max(this.fault, sample[2], isSound(sample[0]) ? 0 : 1);
      if (this.keptLogWeights) this.keptLogWeights[step * K + k] = sample[0];
      logWeights[k] += isSound(sample[0]) ? sample[0] : 0;
      uniforms[k] = pair[0];
      if (k === 0) spare = pair[1];
    }
    return { offset: sample[1], spare };
  }

  private enterParticle(step: number, k: number): number {
    const { parent, generations } = this;
    const ancestor = generations[step].ancestors[k];
    for (let n = 0; n < parent.length; n++)
      parent[n] = step > 0 ? generations[step - 1].states[ancestor * parent.length + n] : 0;
    return ancestor;
  }
}
