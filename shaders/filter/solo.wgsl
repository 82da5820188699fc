// A team of one: each thread runs a whole filter, and never waits.

fn team_sync() {}

fn team_max(values: vec2f, member: u32) -> vec2f {
  return values;
}

struct Scan { before: vec4f, total: vec4f }

fn team_scan(values: vec4f, member: u32) -> Scan {
  return Scan(vec4f(0.0), values);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  thread_in_slice = id.x;
  run(dispatch.first_thread + id.x, 0u);
}
