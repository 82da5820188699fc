// One sample's noise: `dispatch.right_size` normal draws, and then uniforms up to `dispatch.left_size`.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let row = dispatch.first_thread + id.x;
  let example = dispatch.first_example + row % dispatch.examples;
  seek_noise(dispatch.first_sample + row / dispatch.examples, example, dispatch.first_replicate);
  for (var at = 0u; at < dispatch.left_size; at += 2u) {
    var pair: Pair;
    if (at < dispatch.right_size) { pair = next_normals(); } else { pair = next_uniforms(); }
    activations[dispatch.result + at * sample_rows() + row] = pair.first;
    activations[dispatch.result + (at + 1u) * sample_rows() + row] = pair.second;
  }
}
