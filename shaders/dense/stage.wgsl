// The elementwise work between two products, for one row. Generated: stage.

@group(0) @binding(18) var<storage, read_write> shifts: array<f32>;

var<private> row: u32;
var<private> own_example: u32;

fn of_example(at: i32) -> u32 {
  return u32(at) * dispatch.examples + own_example;
}

fn of_sample(at: i32) -> u32 {
  return dispatch.result + u32(at) * sample_rows() + row;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  thread_in_slice = id.x;
  row = dispatch.first_thread + id.x;
  own_example = row % dispatch.examples;
  stage();
}
