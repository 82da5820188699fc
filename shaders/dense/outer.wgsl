// The gradient in a matrix: a weighted sum over rows of the derivative in its product, times what it multiplied.

@group(0) @binding(5) var<storage, read_write> sums: array<f32>;

fn left_at(at: u32) -> f32 { return activations[at]; }
fn right_stride() -> u32 { return dispatch.inner_size; }
fn right_term(term: u32) -> u32 { return term; }
fn add(at: u32, value: f32, is_first: bool) { sums[at] += value; }

fn weights_of_terms(terms: vec4u) -> vec4f {
  return vec4f(weight_of(terms.x), weight_of(terms.y), weight_of(terms.z), weight_of(terms.w));
}
