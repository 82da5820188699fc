// Works out what follows from θ and φ before any noise is drawn. It is compiled once for lanes and once for rows.
// Generated: follow, COORDINATES.

@group(0) @binding(18) var<storage, read_write> shifts: array<f32>;

fn shift(coordinate: i32) -> f32 {
  return shifts[(dispatch.first_replicate + lane_in_tile) * COORDINATES + u32(coordinate)];
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  thread_in_slice = id.x;
  enter_row(dispatch.first_thread + id.x);
  follow();
}
