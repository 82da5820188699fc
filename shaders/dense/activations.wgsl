// Every row's values, as src/engine/dense/runner.ts lays them out. `dispatch.largest_k` is the samples of an example.

@group(0) @binding(24) var<storage, read_write> activations: array<f32>;

fn sample_rows() -> u32 {
  return dispatch.examples * dispatch.largest_k;
}
