// One element of one example, summed over its samples.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let first = dispatch.left + thread / dispatch.examples * sample_rows();
  var row = thread % dispatch.examples;
  var total = 0.0;
  loop {
    total += weight_of(row) * activations[first + row];
    continuing {
      row += dispatch.examples;
      break if row >= sample_rows();
    }
  }
  activations[dispatch.result + thread] = total;
}
