// Welford's update of a count, a mean and the squared deviations from it. An output with a broken sum is left out.

struct Output { value: f32, broken_sums: f32 }
struct Moments { count: f32, mean: f32, squares: f32 }

fn with_output(before: Moments, found: Output) -> Moments {
  let is_sound = found.broken_sums == 0.0;
  let shift = select(0.0, found.value - before.mean, is_sound);
  let count = before.count + f32(is_sound);
  let nudge = shift / select(1.0, count, is_sound);
  return Moments(count, before.mean + nudge, before.squares + shift * (shift - nudge));
}

fn as_trace(found: Output) -> f32 {
  return select(BEYOND_RANGE, found.value, found.broken_sums == 0.0);
}
