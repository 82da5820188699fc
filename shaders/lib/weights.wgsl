// Streaming sums over samples, with a running maximum in place of a log-sum-exp that would need them all at once.
// Every w here is exp(log w - top), so the largest is 1 and none overflows.

struct Weights {
  top: f32,
  total: f32,          // Σ w
  squares: f32,        // Σ w²
  logs: f32,           // Σ log w
  weighted_logs: f32,  // Σ w log w
  fault: f32,          // the highest fault of any sample, or 0
}

const NO_WEIGHTS = Weights(-BEYOND_RANGE, 0.0, 0.0, 0.0, 0.0, 0.0);

// What `weigh` finds for each lane. The full log weight is offset + log_weight.
struct Sample { log_weight: Real, offset: Real, fault: Real }

// How to bring each channel's sums up to date with the next samples.
struct Step {
  keep: f32,       // rescales old weights to the new top
  added: f32,      // the total of the new weights
  one: Real,
  log_w: Real,
  w: Real,
  w_squared: Real,
  w_rest: Real,    // w times the total of every other weight so far
}

// `live` is 1 in the lanes that hold a sample and 0 in any spare ones.
fn absorb(weights: ptr<function, Weights>, sample: Sample, live: Real) -> Step {
  let old = *weights;
  let is_broken = is_beyond_range(sample.log_weight);
  let log_w = select(sample.log_weight, Real(0.0), is_broken > Real(0.0));
  let top = max(old.top, lane_max(log_w));
  let keep = exp(old.top - top);
  let w = live * exp(log_w - top);
  let added = lane_sum(w);
  *weights = Weights(
    top,
    old.total * keep + added,
    old.squares * keep * keep + lane_dot(w, w),
    old.logs + lane_dot(live, log_w),
    old.weighted_logs * keep + lane_dot(w, log_w),
    max(old.fault, lane_max(max(sample.fault, is_broken))),
  );
  let others = old.total * keep + sum_of_other_lanes(w);
  return Step(keep, added, live, live * (sample.offset + log_w), w, w * w, w * others);
}

// One function for each channel of src/estimators/channels.ts.

fn add_one(sum: f32, feature: Real, step: Step) -> f32 {
  return sum + lane_dot(step.one, feature);
}

fn add_log_w(sum: f32, feature: Real, step: Step) -> f32 {
  return sum + lane_dot(step.log_w, feature);
}

fn add_w(sum: f32, feature: Real, step: Step) -> f32 {
  return sum * step.keep + lane_dot(step.w, feature);
}

fn add_w_squared(sum: f32, feature: Real, step: Step) -> f32 {
  return sum * (step.keep * step.keep) + lane_dot(step.w_squared, feature);
}

// Σ_k w_k (Σ_{i≠k} w_i) g_k. As Σw Σwg - Σw²g it would lose every digit when one weight dominates, so each new
// weight is instead paired with the old ones, through `w_sum`, which is Σ w g before this step.
fn add_w_rest(sum: f32, feature: Real, step: Step, w_sum: f32) -> f32 {
  return (sum * step.keep + w_sum * step.added) * step.keep + lane_dot(step.w_rest, feature);
}
