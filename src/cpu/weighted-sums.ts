import type { Pass } from '../engine/job.ts';
import type { Diagnostic } from '../engine/layout.ts';
import { type Channel, powerOf } from '../engine/terms.ts';
import { STREAMED, type Streamed } from '../estimators/channels.ts';
import { range } from '../math/arrays.ts';

/** One channel's running sums, and the features that some estimator needs in it. */
class ChannelSums {
  readonly sums: Float64Array;
  private readonly slots: Int32Array;

  constructor({ sampler, terms }: Pass, channel: Channel) {
    const needed = sampler.features.filter(({ roles }) => terms.channels(roles).includes(channel));
    this.sums = new Float64Array(sampler.featureCount);
    this.slots = Int32Array.from(needed.flatMap(({ start, size }) => range(size).map((n) => start + n)));
  }

  add(factor: number, values: Float64Array): void {
    const { sums, slots } = this;
    for (let n = 0; n < slots.length; n++) sums[slots[n]] += factor * values[slots[n]];
  }

  scale(factor: number): void {
    const { sums, slots } = this;
    for (let n = 0; n < slots.length; n++) sums[slots[n]] *= factor;
  }
}

/** The f64 counterpart of shaders/lib/weights.wgsl, which explains the updates. */
export class WeightedSums {
  private readonly streamed: Record<Streamed, ChannelSums>;
  private readonly replayed: ChannelSums[];
  private top = -Infinity;
  private total = 0;
  private squares = 0;
  private logs = 0;
  private weightedLogs = 0;

  constructor(pass: Pass, replayedCount: number) {
    const channels = (Object.keys(STREAMED) as Streamed[]).map((channel) => [channel, new ChannelSums(pass, channel)]);
    this.streamed = Object.fromEntries(channels);
    this.replayed = range(replayedCount).map((channel) => new ChannelSums(pass, channel));
  }

  clear(): void {
    for (const { sums } of [...Object.values(this.streamed), ...this.replayed]) sums.fill(0);
    this.top = -Infinity;
    this.total = this.squares = this.logs = this.weightedLogs = 0;
  }

  add(logWeight: number, offset: number, features: Float64Array): void {
    const { streamed } = this;
    if (logWeight > this.top) this.raiseTop(logWeight);
    const w = Math.exp(logWeight - this.top);
    streamed.w_rest.add(w, streamed.w.sums);
    streamed.w_rest.add(w * this.total, features);
    streamed.one.add(1, features);
    streamed.log_w.add(offset + logWeight, features);
    streamed.w.add(w, features);
    streamed.w_squared.add(w * w, features);
    this.total += w;
    this.squares += w * w;
    this.logs += logWeight;
    this.weightedLogs += w * logWeight;
  }

  addReplayed(coefficients: Float64Array, features: Float64Array): void {
    for (let n = 0; n < this.replayed.length; n++) this.replayed[n].add(coefficients[n], features);
  }

  /** Writes a channel's sums, with normalised weights, into `into`. */
  normalised(channel: Channel, into: Float64Array): Float64Array {
    const scale = this.total ** -powerOf(channel);
    const { sums } = typeof channel === 'number' ? this.replayed[channel] : this.streamed[channel];
    for (let slot = 0; slot < sums.length; slot++) into[slot] = sums[slot] * scale;
    return into;
  }

  diagnostics(K: number): Record<Diagnostic, number> {
    const { top, total, squares, logs, weightedLogs } = this;
    return {
      elbo: logs / K,
      iwae: top + Math.log(total / K),
      eubo: weightedLogs / total,
      ess: (total * total) / squares,
    };
  }

  private raiseTop(top: number): void {
    const keep = Math.exp(this.top - top);
    this.streamed.w.scale(keep);
    this.streamed.w_squared.scale(keep * keep);
    this.streamed.w_rest.scale(keep * keep);
    this.top = top;
    this.total *= keep;
    this.squares *= keep * keep;
    this.weightedLogs *= keep;
  }
}
