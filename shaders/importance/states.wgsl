// A state is a Weights, then FEATURES sums for each channel in use. STATE_BLOCK states are interleaved, so that
// neighbouring threads touch neighbouring memory, and a processor's cache still holds all of a state.
// Generated: STATE_SIZE, STATE_BLOCK.

@group(0) @binding(1) var<storage, read_write> states: array<f32>;

// Where its first slot is.
fn state_of(row: u32, state: u32) -> u32 {
  let number = state * rows() + row;
  let in_block = number % STATE_BLOCK;
  return (number - in_block) * STATE_SIZE + in_block;
}

fn slot_of(state: u32, slot: u32) -> u32 {
  return state + slot * STATE_BLOCK;
}

fn load_weights(state: u32) -> Weights {
  return Weights(
    states[slot_of(state, 0u)],
    states[slot_of(state, 1u)],
    states[slot_of(state, 2u)],
    states[slot_of(state, 3u)],
    states[slot_of(state, 4u)],
    states[slot_of(state, 5u)],
  );
}

fn store_weights(state: u32, weights: Weights) {
  states[slot_of(state, 0u)] = weights.top;
  states[slot_of(state, 1u)] = weights.total;
  states[slot_of(state, 2u)] = weights.squares;
  states[slot_of(state, 3u)] = weights.logs;
  states[slot_of(state, 4u)] = weights.weighted_logs;
  states[slot_of(state, 5u)] = weights.fault;
}

// What a channel's sums are multiplied by, if this power of Σw normalises them.
fn normaliser_of(weights: Weights, power: u32) -> f32 {
  let inverse = 1.0 / weights.total;
  return select(1.0, inverse, power >= 1u) * select(1.0, inverse, power >= 2u);
}

// In the order of DIAGNOSTICS on the host.
fn diagnostics_of(weights: Weights, K: f32) -> vec4f {
  return vec4f(
    weights.logs / K,
    weights.top + log(weights.total / K),
    weights.weighted_logs / weights.total,
    weights.total * weights.total / weights.squares,
  );
}
