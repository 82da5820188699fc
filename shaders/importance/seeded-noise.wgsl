// Noise from the generator, addressed by seed, step, replicate, example and sample.

fn seek_noise(samples: Bits, example: u32, replicate: u32) {
  let address = Words(samples, Bits(example), Bits(replicate), Bits(0u));
  xoshiro = threefry(address, vec4u(dispatch.seed, dispatch.stream, dispatch.step, 0u));
}

fn next_normals() -> Pair {
  let radius_bits = next_bits();
  return normal_pair(radius_bits, next_bits());
}

// On a grid of 2^23 points that f32 holds exactly, so that the host makes the same choices from them.
fn next_uniform() -> Real {
  return (Real(next_bits() >> Bits(9u)) + 0.5) * 0x1p-23;
}

fn next_uniforms() -> Pair {
  let first = next_uniform();
  return Pair(first, next_uniform());
}
