// The fused pass. Each thread draws and weighs one segment of one row's samples, and adds their features up in every
// channel at once. It stores one state, and nothing of size K.
// Generated: load_constants, weigh, clear_sums, add_features, store_sums.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  thread_in_slice = id.x;
  let thread = dispatch.first_thread + id.x;
  let row = thread % rows();
  let segment = thread / rows();
  let replicate = dispatch.first_replicate + row % dispatch.replicates;
  let example = dispatch.first_example + row / dispatch.replicates;
  let state = state_of(row, dispatch.state + segment);
  let start = dispatch.first_sample + segment * dispatch.segment_length;
  let end = min(start + dispatch.segment_length, dispatch.end_sample);

  enter_example(example);
  load_constants();
  clear_sums(state);
  var weights = NO_WEIGHTS;
  for (var k = start; k < end; k += LANES) {
    let samples = k + LANE_NUMBERS;
    // Spare lanes repeat the last sample, so that they cannot bring in a fault of their own.
    draw_noise(min(samples, Bits(end - 1u)), example, replicate);
    let step = absorb(&weights, weigh(), Real(samples < Bits(end)));
    add_features(state, step);
  }
  store_weights(state, weights);
  store_sums(state);
}
