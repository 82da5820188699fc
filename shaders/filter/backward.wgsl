// Goes back over `dispatch.segment_length` steps, from the one that is `dispatch.first_sample` before the last.
// It leaves each step's sums of features in a state, for the pull-back kernel.
// Generated: retrace, clear_pulls, add_pull, clear_features, store_features, FIRST_SLOT, HAS_SCORE, THRESHOLD.

// Working space. A particle is sent its normalised weight and then a pull. It sends a pull to its parent, in one of two
// places by turns, since those of the step after are still being read.
const WEIGHT = 0u;
const PULL = 1u;

var<private> own_working: u32;
var<private> coefficient: f32;

fn parent_pull_field(step: u32) -> u32 {
  return PULL + STATE * (1u + step % 2u);
}

fn parent_pull_at(at: i32) -> u32 {
  return own_working + (parent_pull_field(now) + u32(at)) * stride;
}

fn pull_at(at: i32) -> u32 {
  return own_working + (PULL + u32(at)) * stride;
}

// The first particle of the next step that descends from this member's range. A team of one needs no search.
fn first_child() -> u32 {
  var child = 0u;
  for (var end = select(0u, K, TEAM > 1u && now + 1u < steps()); child < end;) {
    let middle = (child + end) / 2u;
    if (ancestor_of(now + 1u, middle) < first_particle) { child = middle + 1u; } else { end = middle; }
  }
  return child;
}

fn retrace_step() {
  let is_last = now + 1u == steps();
  let log_total = particles[record_at(now, LOG_TOTAL)];
  // Until the next resampling, a path's weights multiply, so they all count by the last of them.
  let ends_run = is_last || particles[record_at(now, RESAMPLES)] > 0.0;
  let gain = particles[record_at(steps() - 1u, BOUND_SO_FAR)] - particles[record_at(now, BOUND_SO_FAR)];
  let reward = gain + (particles[record_at(steps() - 1u, OFFSET_SO_FAR)] - particles[record_at(now, OFFSET_SO_FAR)]);
  let end_child = select(K, 0u, is_last);
  var child = first_child();
  for (var k = first_particle; k < end_particle; k++) {
    enter_particle(k);
    own_working = working_at(k, 0u);
    clear_pulls();
    let eldest = child;
    // Rounding can put a child out of order where two members' ranges meet. It must not hold up those after it.
    while (child < end_child && ancestor_of(now + 1u, child) <= k) {
      add_pull(working_at(child, parent_pull_field(now + 1u)));
      child++;
    }
    coefficient = exp(particles[own_at(i32(LOG_WEIGHT))] - log_total);
    if (THRESHOLD <= 1.0) {
      coefficient = select(particles[own_working + WEIGHT * stride], coefficient, ends_run);
      particles[own_working + WEIGHT * stride] = coefficient;
    }
    // The choice of ancestors has the score Σ (children - K w) ∇log w, and can change only the later steps' part.
    if (HAS_SCORE) { coefficient += reward * (f32(child - eldest) - f32(K) * coefficient); }
    retrace();
  }
}

fn run(replicate: u32, member: u32) {
  enter_run(replicate, member);
  for (var back = dispatch.first_sample; back < dispatch.first_sample + dispatch.segment_length; back++) {
    now = steps() - 1u - back;
    let row = now * dispatch.replicates + replicate;
    let state = state_of(row, dispatch.state);
    enter_row(row);
    load_constants();
    clear_features();
    retrace_step();
    store_features(state, member);
    let fault = particles[record_at(steps() - 1u, FAULT_SO_FAR)];
    if (member == 0u) { store_weights(state, Weights(0.0, 1.0, 1.0, 0.0, 0.0, fault)); }
    team_sync();
  }
}

fn store_feature(state: u32, member: u32, feature: i32, value: f32) {
  let total = team_scan(vec4f(value), member).total.x;
  if (member == 0u) { states[slot_of(state, FIRST_SLOT + u32(feature))] = total; }
}
