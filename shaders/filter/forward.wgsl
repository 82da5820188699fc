// Propose, weigh and resample, for the steps from `dispatch.first_sample` to `dispatch.segment_length` more.
// Every scheme's positions ascend, so ancestors do too, and a particle's children lie together.
// Generated: weigh, SCHEME, THRESHOLD, BOUND_START, SUMS_PER_K, HAS_BOUND.

@group(0) @binding(5) var<storage, read_write> sums: array<f32>;
@group(0) @binding(7) var<storage, read_write> worst_fault: atomic<u32>;
@group(0) @binding(11) var<storage, read_write> kept_log_weights: array<f32>;

const MULTINOMIAL = 0u;
const STRATIFIED = 1u;
const SYSTEMATIC = 2u;
const GIVEN = 3u;

// Working space: the sum of the weights up to a particle, and what sets its position.
const WEIGHT_SO_FAR = 0u;
const MARK = 1u;

struct Weighed { top: f32, fault: f32, offset: f32, spare_uniform: f32 }

fn propose(address: u32) -> Weighed {
  let before = max(now, 1u) - 1u;
  let carries = now > 0u && particles[record_at(before, RESAMPLES)] == 0.0;
  let log_mean_before = particles[record_at(before, LOG_TOTAL)] - log(f32(K));
  var found = Weighed(-BEYOND_RANGE, 0.0, 0.0, 0.0);
  for (var k = first_particle; k < end_particle; k++) {
    enter_particle(k);
    seek_noise(select(k, now * K + k, SCHEME == GIVEN), dispatch.repeat * steps() + now, address);
    var at = i32(NOISE);
    loop {
      // An odd draw out lands on the log weight, which is written later.
      let pair = next_normals();
      particles[own_at(at)] = pair.first;
      particles[own_at(at + 1)] = pair.second;
      continuing {
        at += 2;
        break if at >= i32(LOG_WEIGHT);
      }
    }
    let uniforms = next_uniforms();
    let sample = weigh();
    let is_broken = is_beyond_range(sample.log_weight);
    var log_weight = select(sample.log_weight, 0.0, is_broken > 0.0);
    if (SCHEME == GIVEN) { kept_log_weights[now * K + k] = log_weight; }
    if (THRESHOLD <= 1.0) {
      log_weight += select(0.0, particles[field_at(before, k, LOG_WEIGHT)] - log_mean_before, carries);
    }
    particles[own_at(i32(LOG_WEIGHT))] = log_weight;
    if (SCHEME != SYSTEMATIC) { particles[working_at(k, MARK)] = uniforms.first; }
    let spare = select(found.spare_uniform, uniforms.second, k == 0u);
    found = Weighed(max(found.top, log_weight), max(found.fault, max(sample.fault, is_broken)), sample.offset, spare);
  }
  return found;
}

// Gives Σ w, Σ w² and the sum of the gaps. K + 1 exponential gaps cut a length as K sorted uniforms do.
fn accumulate(top: f32) -> vec3f {
  var totals = vec3f(0.0);
  for (var k = first_particle; k < end_particle; k++) {
    let w = exp(particles[field_at(now, k, LOG_WEIGHT)] - top);
    totals += vec3f(w, w * w, 0.0);
    particles[working_at(k, WEIGHT_SO_FAR)] = totals.x;
    if (SCHEME == MULTINOMIAL) {
      totals.z += abs(log(particles[working_at(k, MARK)]));
      particles[working_at(k, MARK)] = totals.z;
    }
  }
  return totals;
}

// On the scale of the sum of the weights.
fn position_of(particle: u32, scan: Scan) -> f32 {
  if (SCHEME == SYSTEMATIC) { return (f32(particle) + scan.total.w) / f32(K) * scan.total.x; }
  let mark = particles[working_at(particle, MARK)];
  if (SCHEME == STRATIFIED) { return (f32(particle) + mark) / f32(K) * scan.total.x; }
  return (scan.before.z + mark) / (scan.total.z + abs(log(scan.total.w))) * scan.total.x;
}

// An ancestor is the first particle whose sum passes the position, or the last one if rounding leaves none.
fn resample(scan: Scan, resamples: bool) {
  var ancestor = 0u;
  if (TEAM > 1u) {
    let position = position_of(min(first_particle, K - 1u), scan);
    for (var last = K - 1u; ancestor < last;) {
      let middle = (ancestor + last) / 2u;
      if (particles[working_at(middle, WEIGHT_SO_FAR)] > position) { last = middle; } else { ancestor = middle + 1u; }
    }
  }
  // Each turn moves on either the ancestor or the child, so that threads stay in step.
  for (var k = first_particle; k < end_particle;) {
    let has_passed = particles[working_at(ancestor, WEIGHT_SO_FAR)] > position_of(k, scan);
    let is_found = (SCHEME == GIVEN) | (ancestor == K - 1u) | has_passed;
    let chosen = select(f32(select(k, ancestor, resamples)), particles[working_at(k, MARK)], SCHEME == GIVEN);
    particles[field_at(now + 1u, k, ANCESTOR)] = chosen;
    k += u32(is_found);
    ancestor += u32(!is_found);
  }
}

fn keep_record(replicate: u32, log_total: f32, resamples: bool, offset: f32, fault: f32) {
  let at = record_at(max(now, 1u) - 1u, BOUND_SO_FAR);
  let so_far = select(vec3f(0.0), vec3f(particles[at], particles[at + stride], particles[at + 2u * stride]), now > 0u);
  let bound = so_far.x + (log_total - log(f32(K)));
  let worst = max(so_far.z, fault);
  particles[record_at(now, LOG_TOTAL)] = log_total;
  particles[record_at(now, RESAMPLES)] = f32(resamples);
  particles[record_at(now, BOUND_SO_FAR)] = bound;
  particles[record_at(now, OFFSET_SO_FAR)] = so_far.y + offset;
  particles[record_at(now, FAULT_SO_FAR)] = worst;
  if (HAS_BOUND && now == steps() - 1u) {
    let place = dispatch.state * SUMS_PER_K + BOUND_START;
    sums[place * dispatch.replicates + replicate] += select(bound, BEYOND_RANGE, worst > 0.0);
    atomicMax(&worst_fault, u32(worst));
  }
}

fn run(replicate: u32, member: u32) {
  enter_run(replicate, member);
  for (var step = dispatch.first_sample; step < dispatch.first_sample + dispatch.segment_length; step++) {
    now = step;
    let address = enter_row(step * dispatch.replicates + replicate);
    load_constants();
    let weighed = propose(address);
    let highest = team_max(vec2f(weighed.top, weighed.fault), member);
    let scan = team_scan(vec4f(accumulate(highest.x), weighed.spare_uniform), member);
    if (TEAM > 1u) {
      for (var k = first_particle; k < end_particle; k++) { particles[working_at(k, WEIGHT_SO_FAR)] += scan.before.x; }
    }
    team_sync();
    let resamples = scan.total.x * scan.total.x < THRESHOLD * f32(K) * scan.total.y;
    if (step + 1u < steps()) { resample(scan, resamples); }
    if (member == 0u) { keep_record(replicate, highest.x + log(scan.total.x), resamples, weighed.offset, highest.y); }
    team_sync();
  }
}
