// Hands one sample's log weight to the kernels in shaders/replay/, and reports its fault.

@group(0) @binding(7) var<storage, read_write> worst_fault: atomic<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let row = dispatch.first_thread + id.x;
  let log_weight = activations[dispatch.left + row];
  let fault = max(activations[dispatch.left + sample_rows() + row], is_beyond_range(log_weight));
  if (fault > 0.0) { atomicMax(&worst_fault, u32(fault)); }
  row_values[row] = log_weight;
  // These log weights have no offset.
  if (row < dispatch.examples) { row_values[row_value_at(0u, row, dispatch.largest_k)] = 0.0; }
}
