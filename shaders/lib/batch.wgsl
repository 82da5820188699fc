// Generated: BATCH_STREAM.

// As `exampleAt` in src/cpu/lanes.ts, which explains it.
fn example_at(slot: u32, seed: u32) -> u32 {
  let key = vec4u(dispatch.seed, BATCH_STREAM, dispatch.step, 0u);
  let start = vec4u(threefry(Words(Bits(0u), Bits(0u), Bits(seed), Bits(0u)), key).a).x;
  let within = vec4u(threefry(Words(Bits(1u), Bits(slot), Bits(seed), Bits(0u)), key).a).x;
  let stride = dispatch.pool / dispatch.batch_size;
  return (start % dispatch.pool + slot * stride + within % stride) % dispatch.pool;
}
