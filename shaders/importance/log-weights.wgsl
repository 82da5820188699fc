// Stores the log weight of each sample of one row. Generated: load_constants, weigh.

@group(0) @binding(5) var<storage, read_write> sums: array<Real>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  thread_in_slice = id.x;
  let thread = dispatch.first_thread + id.x;
  enter_example(dispatch.first_example);
  load_constants();
  draw_noise(min(thread * LANES + LANE_NUMBERS, Bits(dispatch.end_sample - 1u)), dispatch.first_example, dispatch.first_replicate);
  sums[thread] = weigh().log_weight;
}
