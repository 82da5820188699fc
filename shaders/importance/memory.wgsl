// The memory that generated code works on.

// Values that do not depend on the noise: SHARED_SIZE for the whole batch, then EXAMPLE_SIZE for each example.
@group(0) @binding(2) var<storage, read> prepared: array<f32>;
// Arrays that are too large for locals, interleaved between the threads of a slice.
@group(0) @binding(3) var<storage, read_write> scratch: array<Real>;

var<private> example_start: u32;
var<private> thread_in_slice: u32;

fn enter_example(example: u32) {
  example_start = SHARED_SIZE + example * EXAMPLE_SIZE;
}

fn shared_value(at: i32) -> Real {
  return Real(prepared[at]);
}

fn example_value(at: i32) -> Real {
  return Real(prepared[example_start + u32(at)]);
}

fn scratch_at(at: i32) -> u32 {
  return u32(at) * dispatch.threads + thread_in_slice;
}
