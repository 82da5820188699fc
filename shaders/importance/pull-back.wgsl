// Turns the state at each K into sums in θ or φ, added over the tile's examples. A thread does one term of one
// replicate at one K. The kernel is compiled once for each role, and once for the diagnostics.
// Generated: TERMS, TERM_SIZE, SUMS_PER_K, pull_back.

struct Term {
  first_slot: u32,  // of its channel in a state
  power: u32,       // of Σw that normalises the channel
  start: u32,       // in a row of sums
}

@group(0) @binding(5) var<storage, read_write> sums: array<f32>;
@group(0) @binding(6) var<storage, read> values_of_k: array<u32>;
@group(0) @binding(7) var<storage, read_write> worst_fault: atomic<u32>;

var<private> first_feature: u32;
var<private> normaliser: f32;
var<private> first_sum: u32;
var<private> sum_stride: u32;

fn feature_sum(feature: i32) -> f32 {
  return normaliser * states[slot_of(first_feature, u32(feature))];
}

fn sum_at(coordinate: i32) -> u32 {
  return first_sum + u32(coordinate) * sum_stride;
}

fn add_diagnostics(weights: Weights, K: f32) {
  let diagnostics = diagnostics_of(weights, K);
  sums[sum_at(0)] += diagnostics.x;
  sums[sum_at(1)] += diagnostics.y;
  sums[sum_at(2)] += diagnostics.z;
  sums[sum_at(3)] += diagnostics.w;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  thread_in_slice = id.x;
  let thread = dispatch.first_thread + id.x;
  let replicate = thread % dispatch.replicates;
  let k_count = arrayLength(&values_of_k);
  let k_index = thread / dispatch.replicates % k_count;
  let term = TERMS[thread / dispatch.replicates / k_count];
  sum_stride = dispatch.replicates;
  first_sum = (k_index * SUMS_PER_K + term.start) * dispatch.replicates + replicate;

  // The test is at the end because a software adapter runs the body of a `for` once more, with its lanes masked.
  var example = 0u;
  loop {
    let state = state_of(example * dispatch.replicates + replicate, k_index);
    let weights = load_weights(state);
    enter_row(example * dispatch.replicates + replicate);
    first_feature = slot_of(state, term.first_slot);
    normaliser = normaliser_of(weights, term.power);
    pull_back(weights, f32(values_of_k[k_index]));
    if (weights.fault > 0.0) {
      atomicMax(&worst_fault, u32(weights.fault));
      for (var coordinate = 0; coordinate < i32(TERM_SIZE); coordinate++) { sums[sum_at(coordinate)] = BEYOND_RANGE; }
    }
    continuing {
      example++;
      break if example >= dispatch.examples;
    }
  }
}
