// Adds one output of one batch's replicates to its moments, in the order of their numbers. It carries on from where the
// last tile left it, so the size of a tile cannot change a bit of the result.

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
    running = with_output(running, output_of(output, first_pair, replicate));
    continuing {
      replicate += batches;
      break if replicate >= replicates;
    }
  }
  moments[cell] = running;
}
