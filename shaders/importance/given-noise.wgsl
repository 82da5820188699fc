// Noise that the user gave: DRAWS values for each sample, and one spare at the end for an odd last pair.

@group(0) @binding(4) var<storage, read> given: array<f32>;

var<private> next_given: vec4u;

fn seek_noise(samples: Bits, example: u32, replicate: u32) {
  next_given = vec4u(samples) * DRAWS;
}

fn given_at(at: vec4u) -> Real {
  return from_vec4(vec4f(given[at.x], given[at.y], given[at.z], given[at.w]));
}

fn next_noise() -> Pair {
  next_given += 2u;
  return Pair(given_at(next_given - 2u), given_at(next_given - 1u));
}
