// A sample's row of noise: NORMALS standard normal draws, then uniforms up to DRAWS. Both counts are even.
// A short row is kept in private memory, and a long one at the start of scratch memory. Generated: the counts,
// and PRIVATE_DRAWS, which is either DRAWS or 0.

var<private> private_draws: array<Real, max(PRIVATE_DRAWS, 2u)>;

fn store_pair(at: i32, pair: Pair) {
  if (PRIVATE_DRAWS > 0u) {
    private_draws[at] = pair.first;
    private_draws[at + 1] = pair.second;
  } else {
    scratch[scratch_at(at)] = pair.first;
    scratch[scratch_at(at + 1)] = pair.second;
  }
}

fn draw_noise(samples: Bits, example: u32, replicate: u32) {
  seek_noise(samples, example, replicate);
  var at = 0;
  if (NORMALS > 0u) {
    loop {
      store_pair(at, next_normals());
      at += 2;
      continuing { break if at >= i32(NORMALS); }
    }
  }
  if (DRAWS > NORMALS) {
    loop {
      store_pair(at, next_uniforms());
      at += 2;
      continuing { break if at >= i32(DRAWS); }
    }
  }
}
