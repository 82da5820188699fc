// A sample's standard normal draws. A few are kept in private memory, and many at the start of scratch memory.
// Generated: DRAWS, and PRIVATE_DRAWS, which is even and holds either all of them or none.

var<private> private_draws: array<Real, max(PRIVATE_DRAWS, 2u)>;

fn draw_noise(samples: Bits, example: u32, replicate: u32) {
  seek_noise(samples, example, replicate);
  var at = 0;
  loop {
    let pair = next_noise();
    if (PRIVATE_DRAWS > 0u) {
      private_draws[at] = pair.first;
      private_draws[at + 1] = pair.second;
    } else {
      scratch[scratch_at(at)] = pair.first;
      scratch[scratch_at(at + 1)] = pair.second;
    }
    continuing {
      at += 2;
      break if at >= i32(DRAWS);
    }
  }
}
