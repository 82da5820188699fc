// Merges one state into another, as if a single thread had seen the samples of both. The host arranges merges as a
// fixed tree, which keeps the rounding of a million samples near that of a few hundred.
// Generated: FEATURES, and SLOT_ONE and its like, where each channel starts, or 0 if it is not in use. REPLAYED
// channels start at SLOT_REPLAYED.

fn merge_channels(first_slot: u32, count: u32, into: u32, other: u32, keep: f32, take: f32) {
  if (first_slot == 0u) { return; }
  for (var slot = first_slot; slot < first_slot + count * FEATURES; slot++) {
    states[slot_of(into, slot)] = keep * states[slot_of(into, slot)] + take * states[slot_of(other, slot)];
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let into = state_of(thread, dispatch.state);
  let other = state_of(thread, dispatch.other_state);
  let a = load_weights(into);
  let b = load_weights(other);
  let top = max(a.top, b.top);
  let keep = exp(a.top - top);
  let take = exp(b.top - top);

  // Each side's weights pair with all those of the other. This reads the w channel, so it goes first.
  for (var feature = 0u; feature < select(0u, FEATURES, SLOT_W_REST > 0u); feature++) {
    let rest = SLOT_W_REST + feature;
    let w = SLOT_W + feature;
    let across = b.total * states[slot_of(into, w)] + a.total * states[slot_of(other, w)];
    let within = keep * keep * states[slot_of(into, rest)] + take * take * states[slot_of(other, rest)];
    states[slot_of(into, rest)] = within + keep * take * across;
  }
  merge_channels(SLOT_ONE, 1u, into, other, 1.0, 1.0);
  merge_channels(SLOT_LOG_W, 1u, into, other, 1.0, 1.0);
  merge_channels(SLOT_W, 1u, into, other, keep, take);
  merge_channels(SLOT_W_SQUARED, 1u, into, other, keep * keep, take * take);
  merge_channels(SLOT_REPLAYED, REPLAYED, into, other, 1.0, 1.0);
  store_weights(into, Weights(
    top,
    keep * a.total + take * b.total,
    keep * keep * a.squares + take * take * b.squares,
    a.logs + b.logs,
    keep * a.weighted_logs + take * b.weighted_logs,
    max(a.fault, b.fault),
  ));
}
