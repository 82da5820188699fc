// A state is a Weights, then FEATURES sums for each channel in use. One slot of all states lies together, so that
// neighbouring threads touch neighbouring memory.

@group(0) @binding(1) var<storage, read_write> states: array<f32>;

fn state_of(row: u32, state: u32) -> u32 {
  return state * rows() + row;
}

fn slot_of(state: u32, slot: u32) -> u32 {
  return slot * (dispatch.states_per_row * rows()) + state;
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
