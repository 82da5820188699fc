// Adds one element's sum over the examples to the gradients.

@group(0) @binding(5) var<storage, read_write> sums: array<f32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let at = dispatch.first_thread + id.x;
  var total = 0.0;
  for (var row = 0u; row < dispatch.inner_size; row++) {
    total += weight_of(row) * activations[dispatch.left + at * dispatch.inner_size + row];
  }
  sums[dispatch.result + at] += total;
}
