// A matrix among the weights, or its transpose, times every row's vector.

@group(0) @binding(18) var<storage, read_write> shifts: array<f32>;

fn left_at(at: u32) -> f32 { return shifts[at]; }
fn right_stride() -> u32 { return 1u; }
fn right_term(term: u32) -> u32 { return term * dispatch.right_size; }
fn weights_of_terms(terms: vec4u) -> vec4f { return vec4f(1.0); }
fn add(at: u32, value: f32, is_first: bool) { activations[at] = value + select(activations[at], 0.0, is_first); }
