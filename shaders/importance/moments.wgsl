// Welford's update of one output over the replicates of one batch, in the order of their numbers. It carries on from
// where the last tile left it, so the size of a tile cannot change a bit of the result.

struct Moments { count: f32, mean: f32, squares: f32 }

@group(0) @binding(9) var<storage, read_write> moments: array<Moments>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let batches_in_tile = min(dispatch.batches, dispatch.replicates);
  let output = thread / batches_in_tile;
  let first = thread % batches_in_tile;
  let cell = output * dispatch.batches + (dispatch.first_replicate + first) % dispatch.batches;
  let first_pair = first_pair_of(output);

  let batches = dispatch.batches;
  let replicates = dispatch.replicates;
  var running = moments[cell];
  var replicate = first;
  loop {
    let found = output_of(output, first_pair, replicate);
    let is_sound = found.broken_sums == 0.0;
    let shift = select(0.0, found.value - running.mean, is_sound);
    running.count += f32(is_sound);
    let nudge = shift / max(running.count, 1.0);
    running.mean += nudge;
    running.squares += shift * (shift - nudge);
    continuing {
      replicate += batches;
      break if replicate >= replicates;
    }
  }
  moments[cell] = running;
}
