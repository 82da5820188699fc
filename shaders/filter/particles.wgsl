// The memory of one run of a particle filter. A team of TEAM threads shares it, and each takes a range of particles.
// Generated: STATE, the size of a state; TEAM.

@group(0) @binding(23) var<storage, read_write> particles: array<f32>;

// Each particle has these at each step. A state is first, and its noise comes next.
const NOISE = STATE;
const LOG_WEIGHT = 2u * STATE;
const ANCESTOR = 2u * STATE + 1u;
const FIELDS = 2u * STATE + 2u;
// And this much working space.
const WORKING = 3u * STATE + 1u;

// Each step has these.
const LOG_TOTAL = 0u;
const RESAMPLES = 1u;
const BOUND_SO_FAR = 2u;
const OFFSET_SO_FAR = 3u;
const FAULT_SO_FAR = 4u;
const RECORD = 5u;

var<private> first_value: u32;
var<private> stride: u32;
var<private> K: u32;
var<private> first_particle: u32;
var<private> end_particle: u32;
var<private> now: u32;
var<private> own_fields: u32;
var<private> parent_fields: u32;

fn steps() -> u32 {
  return dispatch.examples;
}

// Neighbouring threads touch neighbouring memory: those of other runs, or those of the same team.
fn enter_run(replicate: u32, member: u32) {
  K = dispatch.end_sample;
  stride = select(1u, dispatch.replicates, TEAM == 1u);
  first_value = replicate * select(steps() * (K * FIELDS + RECORD) + K * WORKING, 1u, TEAM == 1u);
  let share = (K + TEAM - 1u) / TEAM;
  first_particle = min(K, member * share);
  end_particle = min(K, first_particle + share);
}

fn field_at(step: u32, particle: u32, field: u32) -> u32 {
  return first_value + ((step * K + particle) * FIELDS + field) * stride;
}

fn working_at(particle: u32, field: u32) -> u32 {
  return field_at(steps(), 0u, particle * WORKING + field);
}

fn record_at(step: u32, field: u32) -> u32 {
  return working_at(K, step * RECORD + field);
}

fn ancestor_of(step: u32, particle: u32) -> u32 {
  return u32(particles[field_at(step, particle, ANCESTOR)]);
}

// At the first step a particle stands in for its own parent: a read of any other would race with that one's writes.
fn enter_particle(particle: u32) {
  own_fields = field_at(now, particle, 0u);
  parent_fields = field_at(max(now, 1u) - 1u, select(particle, ancestor_of(now, particle), now > 0u), 0u);
}

fn own_at(field: i32) -> u32 {
  return own_fields + u32(field) * stride;
}

fn parent(at: i32) -> f32 {
  return select(0.0, particles[parent_fields + u32(at) * stride], now > 0u);
}
