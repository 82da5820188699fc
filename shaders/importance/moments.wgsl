// Welford's update of one output over the replicates of one batch, in the order of their numbers. It carries on from
// where the last tile left it, so the size of a tile cannot change a bit of the result.

struct Entry { source: u32, factor: f32 }
struct Moments { count: f32, mean: f32, squares: f32 }

@group(0) @binding(5) var<storage, read_write> sums: array<f32>;
@group(0) @binding(8) var<storage, read> first_entry: array<u32>;
@group(0) @binding(9) var<storage, read> entries: array<Entry>;
@group(0) @binding(10) var<storage, read_write> moments: array<Moments>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let batches_in_tile = min(dispatch.batches, dispatch.replicates);
  let output = thread / batches_in_tile;
  let first = thread % batches_in_tile;
  let cell = output * dispatch.batches + (dispatch.first_replicate + first) % dispatch.batches;
  let entries_start = first_entry[output];
  let entries_end = first_entry[output + 1u];

  var running = moments[cell];
  for (var replicate = first; replicate < dispatch.replicates; replicate += dispatch.batches) {
    var value = 0.0;
    var broken = 0.0;
    for (var n = entries_start; n < entries_end; n++) {
      let sum = sums[entries[n].source * dispatch.replicates + replicate];
      value += entries[n].factor * sum;
      broken += is_beyond_range(sum);
    }
    if (broken == 0.0) {
      let shift = value - running.mean;
      running.count += 1.0;
      running.mean += shift / running.count;
      running.squares += shift * (value - running.mean);
    }
  }
  moments[cell] = running;
}
