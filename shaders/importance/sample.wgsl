// The fused pass. Each thread draws and weighs one segment of one row's samples, and adds their features up in every
// channel at once. It stores one state, and nothing of size K.
// Generated: load_constants, weigh, clear_sums, add_features, store_sums, KEEPS_LOG_WEIGHTS, HAS_REPLAY, HAS_QUADS.

@group(0) @binding(11) var<storage, read_write> kept_log_weights: array<f32>;

// The lanes' values of a replayed coefficient, which is 0 in spare lanes.
fn coefficient(number: u32, row: u32, samples: Bits, step: Step) -> Real {
  let at = row_value_at(1u + number, row, 0u) + vec4u(samples) * rows();
  return step.one * from_vec4(vec4f(row_values[at.x], row_values[at.y], row_values[at.z], row_values[at.w]));
}

fn keep_log_weight(row: u32, replicate: u32, example: u32, sample: u32, log_weight: f32) {
  if (HAS_REPLAY) { row_values[row_value_at(0u, row, sample)] = log_weight; }
  // The test of the replicate guards against this product overflowing.
  let place = replicate * dispatch.largest_k + sample;
  if ((example == 0u) & (replicate < dispatch.kept_replicates) & (place < dispatch.kept)) {
    kept_log_weights[place] = log_weight;
  }
}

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
  // The threads of a quad need each other, so all go on as long as the first. Those that only make one up have a
  // segment past the end, and so no live lane, and a state that nothing reads.
  let leader_segment = select(segment, (thread & ~3u) / rows(), HAS_QUADS);
  let leader_start = dispatch.first_sample + leader_segment * dispatch.segment_length;
  let stop = start + min(dispatch.segment_length, dispatch.end_sample - leader_start);

  let address = enter_row(row);
  load_constants();
  var weights = NO_WEIGHTS;
  clear_sums(state);
  var k = start;
  loop {
    // Spare lanes repeat the last sample, so that they cannot bring in a fault of their own.
    let samples = min(k + LANE_NUMBERS, Bits(end - 1u));
    draw_noise(samples, example, address);
    let sample = weigh();
    add_features(state, row, samples, absorb(&weights, sample, Real(k + LANE_NUMBERS < Bits(end))));
    if (KEEPS_LOG_WEIGHTS) {
      let numbers = vec4u(samples);
      let values = vec4f(select(sample.log_weight, Real(BEYOND_RANGE), sample.fault > Real(0.0)));
      keep_log_weight(row, replicate, example, numbers.x, values.x);
      if (LANES == 4u) {
        keep_log_weight(row, replicate, example, numbers.y, values.y);
        keep_log_weight(row, replicate, example, numbers.z, values.z);
        keep_log_weight(row, replicate, example, numbers.w, values.w);
      }
      if (HAS_REPLAY && k == 0u) { row_values[row_value_at(0u, row, dispatch.largest_k)] = vec4f(sample.offset).x; }
    }
    continuing {
      k += LANES;
      break if k >= stop;
    }
  }
  store_weights(state, weights);
  store_sums(state);
}
