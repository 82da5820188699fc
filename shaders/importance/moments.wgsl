// Welford's update of one output over the replicates of one batch, in the order of their numbers. It carries on from
// where the last tile left it, so the size of a tile cannot change a bit of the result.

// An output is Σ factor × sum over its PAIRS_PER_OUTPUT pairs of entries. Built-in estimators need only one pair.
struct EntryPair { sources: vec2u, factors: vec2f }
struct Moments { count: f32, mean: f32, squares: f32 }

@group(0) @binding(5) var<storage, read_write> sums: array<f32>;
@group(0) @binding(8) var<storage, read> entries: array<EntryPair>;
@group(0) @binding(9) var<storage, read_write> moments: array<Moments>;

// The pair's part of the output, and whether either sum is broken.
fn combine(pair: EntryPair, replicate: u32) -> vec2f {
  let at = pair.sources * dispatch.replicates + replicate;
  let both = vec2f(sums[at.x], sums[at.y]);
  return vec2f(dot(pair.factors, both), is_beyond_range(both.x) + is_beyond_range(both.y));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let batches_in_tile = min(dispatch.batches, dispatch.replicates);
  let output = thread / batches_in_tile;
  let first = thread % batches_in_tile;
  let cell = output * dispatch.batches + (dispatch.first_replicate + first) % dispatch.batches;
  let first_pair = entries[output * PAIRS_PER_OUTPUT];

  var running = moments[cell];
  var replicate = first;
  loop {
    var combined = combine(first_pair, replicate);
    if (PAIRS_PER_OUTPUT > 1u) {
      for (var n = 1u; n < PAIRS_PER_OUTPUT; n++) { combined += combine(entries[output * PAIRS_PER_OUTPUT + n], replicate); }
    }
    let is_sound = combined.y == 0.0;
    let shift = select(0.0, combined.x - running.mean, is_sound);
    running.count += f32(is_sound);
    let nudge = shift / max(running.count, 1.0);
    running.mean += nudge;
    running.squares += shift * (shift - nudge);
    continuing {
      replicate += dispatch.batches;
      break if replicate >= dispatch.replicates;
    }
  }
  moments[cell] = running;
}
