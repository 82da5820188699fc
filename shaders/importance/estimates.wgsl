// Does the work of the kernels pull-back, moments and traces in one, for a job whose outputs at one K fit in a thread.
// A thread takes one batch's replicates at one K, and nothing but the moments and traces goes back to storage.
// Generated: OUTPUTS, FACTORS, load_constants, estimate.

// A row of `dispatch.recipe_size` for each K: K itself, the FACTORS that `estimate` mixes sums with, the number of
// outputs that are traced, and for each of those its number at this K and its place among the traces.
@group(0) @binding(6) var<storage, read> recipes: array<f32>;
@group(0) @binding(7) var<storage, read_write> worst_fault: atomic<u32>;
@group(0) @binding(9) var<storage, read_write> moments: array<Moments>;
@group(0) @binding(13) var<storage, read_write> traces: array<f32>;

var<private> factors: array<f32, FACTORS>;
var<private> running: array<Moments, OUTPUTS>;
var<private> latest: array<f32, OUTPUTS>;

fn record(output: u32, found: Output) {
  running[output] = with_output(running[output], found);
  latest[output] = as_trace(found);
}

fn keep_traces(list: u32, count: u32, replicate: u32) {
  for (var n = 0u; n < count; n++) {
    let place = u32(recipes[list + 2u * n + 1u]);
    traces[place * dispatch.kept_replicates + replicate] = latest[u32(recipes[list + 2u * n])];
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let batches = dispatch.batches;
  let batches_in_tile = min(batches, dispatch.replicates);
  let k_index = thread / batches_in_tile;
  let first = thread % batches_in_tile;
  let first_cell = k_index * OUTPUTS * batches + (dispatch.first_replicate + first) % batches;
  let recipe = k_index * dispatch.recipe_size;
  let K = recipes[recipe];
  let traced = u32(recipes[recipe + 1u + FACTORS]);
  for (var n = 0u; n < FACTORS; n++) { factors[n] = recipes[recipe + 1u + n]; }
  for (var n = 0u; n < OUTPUTS; n++) { running[n] = moments[first_cell + n * batches]; }
  enter_example(0u);
  load_constants();

  var row = first;
  loop {
    let state = state_of(row, k_index);
    let weights = load_weights(state);
    estimate(state, weights, K);
    if (weights.fault > 0.0) { atomicMax(&worst_fault, u32(weights.fault)); }
    let replicate = dispatch.first_replicate + row;
    keep_traces(recipe + 2u + FACTORS, select(0u, traced, replicate < dispatch.kept_replicates), replicate);
    continuing {
      row += batches;
      break if row >= dispatch.replicates;
    }
  }
  for (var n = 0u; n < OUTPUTS; n++) { moments[first_cell + n * batches] = running[n]; }
}
