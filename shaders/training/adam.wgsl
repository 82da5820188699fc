// One step of Adam (Kingma and Ba 2015), uphill. A thread takes a run of one lane's coordinates.
// Generated: COORDINATES, FIRST_OUTPUT, MEAN_DECAY, SQUARE_DECAY, EPSILON.

@group(0) @binding(18) var<storage, read_write> shifts: array<f32>;
@group(0) @binding(19) var<storage, read_write> running_means: array<vec2f>;
@group(0) @binding(20) var<storage, read> learning_rates: array<f32>;
@group(0) @binding(21) var<storage, read> step_scales: array<f32>;
// The step, counting from 1, at which a lane's gradient was not finite, or 0.
@group(0) @binding(22) var<storage, read_write> diverged_at: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let lane_in_tile = thread % dispatch.replicates;
  let lane = dispatch.first_replicate + lane_in_tile;
  // Another thread may mark the lane during this very step, and the order of threads must not matter.
  let marked = atomicLoad(&diverged_at[lane]);
  if (marked != 0u && marked <= dispatch.step) { return; }

  let rate = learning_rates[lane] * bitcast<f32>(dispatch.mean_factor);
  let square_factor = bitcast<f32>(dispatch.square_factor);
  var coordinate = thread / dispatch.replicates * dispatch.segment_length;
  let end = min(coordinate + dispatch.segment_length, COORDINATES);
  var broken_sums = 0.0;
  loop {
    let output = FIRST_OUTPUT + coordinate;
    let found = output_of(output, first_pair_of(output), lane_in_tile);
    let is_sound = found.broken_sums == 0.0;
    let gradient = select(0.0, found.value, is_sound);
    let at = lane * COORDINATES + coordinate;
    let before = running_means[at];
    let means = before + vec2f(1.0 - MEAN_DECAY, 1.0 - SQUARE_DECAY) * (vec2f(gradient, gradient * gradient) - before);
    running_means[at] = means;
    shifts[at] += f32(is_sound) * rate * step_scales[coordinate] * means.x / (sqrt(square_factor * means.y) + EPSILON);
    broken_sums += found.broken_sums;
    continuing {
      coordinate++;
      break if coordinate >= end;
    }
  }
  if (broken_sums > 0.0) { atomicStore(&diverged_at[lane], dispatch.step + 1u); }
}
