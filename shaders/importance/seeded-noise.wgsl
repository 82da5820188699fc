// Noise from the generator, addressed by seed, replicate, example and sample.

const GUIDE_STREAM = 0u;

fn seek_noise(samples: Bits, example: u32, replicate: u32) {
  let address = Words(samples, Bits(example), Bits(replicate), Bits(0u));
  xoshiro = threefry(address, vec4u(dispatch.seed, GUIDE_STREAM, 0u, 0u));
}

fn next_noise() -> Pair {
  let radius_bits = next_bits();
  return normal_pair(radius_bits, next_bits());
}
