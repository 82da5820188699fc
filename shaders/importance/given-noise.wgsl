// Noise that the user gave: a row of DRAWS values for each sample.

@group(0) @binding(4) var<storage, read> given: array<f32>;

var<private> next_given: vec4u;

fn seek_noise(samples: Bits, example: u32, replicate: u32) {
  next_given = vec4u(samples) * DRAWS;
}

fn given_at(at: vec4u) -> Real {
  return from_vec4(vec4f(given[at.x], given[at.y], given[at.z], given[at.w]));
}

fn next_normals() -> Pair {
  next_given += 2u;
  return Pair(given_at(next_given - 2u), given_at(next_given - 1u));
}

fn next_uniforms() -> Pair {
  return next_normals();
}
