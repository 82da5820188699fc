// Runs one routine on points that the host gives. `dispatch.replicates` threads share the work, and each takes LANES
// points. A point's SIZE coordinates lie together, and so does one result of all points. Generated: SIZE, visit.

@group(0) @binding(4) var<storage, read> deviations: array<f32>;
@group(0) @binding(5) var<storage, read_write> results: array<Real>;

var<private> point: u32;

fn deviation(coordinate: i32) -> Real {
  let at = (point * LANES + vec4u(LANE_NUMBERS)) * SIZE + u32(coordinate);
  return from_vec4(vec4f(deviations[at.x], deviations[at.y], deviations[at.z], deviations[at.w]));
}

fn of_point(at: i32) -> u32 {
  return u32(at) * dispatch.replicates + point;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  thread_in_slice = id.x;
  point = dispatch.first_thread + id.x;
  visit();
}
