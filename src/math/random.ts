// The host's copy of shaders/lib/random.wgsl: both draw the same bits for the same address.
// Stored links depend on these numbers, so they never change.

/** The second word of the key. It keeps the draws made for different purposes independent. */
export const Stream = {
  guide: 0,
  batch: 1,
  preset: 2,
  sleep: 3,
  direction: 4,
  start: 5,
  yardstick: 6,
  fit: 7,
  quadrature: 8,
  filter: 9,
  pixels: 10,
  probe: 11,
} as const;

const THREEFRY_ROUNDS = 13;
const THREEFRY_PARITY = 0x1bd11bda;
const THREEFRY_ROTATIONS = [10, 26, 11, 21, 13, 27, 23, 5, 6, 20, 17, 11, 25, 10, 18, 20];

const [SINES, COSINES] = [Math.sin, Math.cos].map((of) => new Float64Array(256).map((_, n) => of((n * Math.PI) / 128)));

function rotateLeft(bits: number, places: number): number {
  return (bits << places) | (bits >>> (32 - places));
}

/** xoshiro128++ (Blackman and Vigna 2021), started for each address by Threefry-4x32-13 (Salmon et al. 2011). */
export class Random {
  readonly state = new Int32Array(4);
  private readonly key: Int32Array;

  constructor(seed: number, stream: number, step = 0, spare = 0) {
    this.key = Int32Array.of(seed, stream, step, spare, THREEFRY_PARITY ^ seed ^ stream ^ step ^ spare);
  }

  /** Moves to the start of the sequence at this address. */
  seek(sample: number, example = 0, replicate = 0, spare = 0): this {
    const { key, state } = this;
    let a = (sample + key[0]) | 0;
    let b = (example + key[1]) | 0;
    let c = (replicate + key[2]) | 0;
    let d = (spare + key[3]) | 0;
    for (let round = 0; round < THREEFRY_ROUNDS; round++) {
      a = (a + b) | 0;
      c = (c + d) | 0;
      const mixed = rotateLeft(b, THREEFRY_ROTATIONS[(2 * round) & 15]) ^ a;
      b = rotateLeft(d, THREEFRY_ROTATIONS[(2 * round + 1) & 15]) ^ c;
      d = mixed;
      if ((round & 3) === 3) {
        const injection = (round + 1) >> 2;
        a = (a + key[injection % 5]) | 0;
        b = (b + key[(injection + 1) % 5]) | 0;
        c = (c + key[(injection + 2) % 5]) | 0;
        d = (d + key[(injection + 3) % 5] + injection) | 0;
      }
    }
    // Each round swaps b and d, so an odd number of rounds leaves them crossed.
    state[0] = a;
    state[1] = d;
    state[2] = c;
    state[3] = b;
    return this;
  }

  nextBits(): number {
    const { state } = this;
    const bits = rotateLeft((state[0] + state[3]) | 0, 7) + state[0];
    const shifted = state[1] << 9;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotateLeft(state[3], 11);
    return bits >>> 0;
  }

  /** Uniform on the open interval (0, 1). */
  nextUniform(): number {
    return (this.nextBits() + 0.5) * 2 ** -32;
  }

  /** Uniform on a grid of 2^23 points that f32 holds exactly, so that both backends make the same choices. */
  fillUniform(draws: Float64Array): Float64Array {
    for (let at = 0; at < draws.length; at++) draws[at] = ((this.nextBits() >>> 9) + 0.5) * 2 ** -23;
    return draws;
  }

  /** Standard normal draws by Box-Muller, two from each pair of words. */
  fillNormal(draws: Float64Array): Float64Array {
    const count = draws.length;
    for (let at = 0; at < count; at += 2) {
      const radius = Math.sqrt(-2 * Math.log(this.nextUniform()));
      const bits = this.nextBits() | 0;
      // The nearest angle in the table, turned by the rest. These series reach f64's last digit, and beat Math.sin.
      const nearest = (bits + 2 ** 23) >>> 24;
      const rest = ((bits << 8) >> 8) * (Math.PI * 2 ** -31);
      const square = rest * rest;
      const sine = radius * rest * (1 + square * (-1 / 6 + square * (1 / 120)));
      const cosine = radius * (1 + square * (-1 / 2 + square * (1 / 24 + square * (-1 / 720))));
      draws[at] = COSINES[nearest] * cosine - SINES[nearest] * sine;
      if (at + 1 < count) draws[at + 1] = SINES[nearest] * cosine + COSINES[nearest] * sine;
    }
    return draws;
  }
}
