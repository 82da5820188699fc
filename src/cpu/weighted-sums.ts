import type { Diagnostic, Layout } from '../engine/layout.ts';
import type { Sampler } from '../engine/sampler.ts';
import { CHANNELS, type Channel } from '../estimators/channels.ts';

/** The f64 counterpart of shaders/lib/weights.wgsl, which explains the updates. */
export class WeightedSums {
  private readonly sums: Record<Channel, Float64Array>;
  /** For each channel, the features that some estimator needs in it. */
  private readonly slots: Record<Channel, Int32Array>;
  private top = -Infinity;
  private total = 0;
  private squares = 0;
  private logs = 0;
  private weightedLogs = 0;

  constructor({ features, featureCount }: Sampler, layout: Layout) {
    const byChannel = <Entry>(make: (channel: Channel) => Entry): Record<Channel, Entry> =>
      Object.fromEntries((Object.keys(CHANNELS) as Channel[]).map((channel) => [channel, make(channel)])) as Record<
        Channel,
        Entry
      >;
    this.sums = byChannel(() => new Float64Array(featureCount));
    this.slots = byChannel((channel) =>
      Int32Array.from(
        features
          .filter(({ roles }) => layout.channelsFor(roles).includes(channel))
          .flatMap(({ start, size }) => Array.from({ length: size }, (_, n) => start + n)),
      ),
    );
  }

  clear(): void {
    for (const sums of Object.values(this.sums)) sums.fill(0);
    this.top = -Infinity;
    this.total = this.squares = this.logs = this.weightedLogs = 0;
  }

  add(logWeight: number, offset: number, features: Float64Array): void {
    const { sums, slots } = this;
    if (logWeight > this.top) this.raiseTop(logWeight);
    const w = Math.exp(logWeight - this.top);
    addScaled(sums.w_rest, slots.w_rest, w, sums.w);
    addScaled(sums.w_rest, slots.w_rest, w * this.total, features);
    addScaled(sums.one, slots.one, 1, features);
    addScaled(sums.log_w, slots.log_w, offset + logWeight, features);
    addScaled(sums.w, slots.w, w, features);
    addScaled(sums.w_squared, slots.w_squared, w * w, features);
    this.total += w;
    this.squares += w * w;
    this.logs += logWeight;
    this.weightedLogs += w * logWeight;
  }

  /** Writes a channel's sums, with normalised weights, into `into`. */
  normalised(channel: Channel, into: Float64Array): Float64Array {
    const scale = this.total ** -CHANNELS[channel];
    const sums = this.sums[channel];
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
    const { sums, slots } = this;
    for (const slot of slots.w) sums.w[slot] *= keep;
    for (const slot of slots.w_squared) sums.w_squared[slot] *= keep * keep;
    for (const slot of slots.w_rest) sums.w_rest[slot] *= keep * keep;
    this.top = top;
    this.total *= keep;
    this.squares *= keep * keep;
    this.weightedLogs *= keep;
  }
}

function addScaled(sums: Float64Array, slots: Int32Array, factor: number, values: Float64Array): void {
  for (let n = 0; n < slots.length; n++) sums[slots[n]] += factor * values[slots[n]];
}
