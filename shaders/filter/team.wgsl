// A workgroup runs each filter.

var<workgroup> shared_values: array<vec4f, TEAM>;

fn team_sync() {
  storageBarrier();
}

fn team_max(values: vec2f, member: u32) -> vec2f {
  workgroupBarrier();
  shared_values[member] = vec4f(values, 0.0, 0.0);
  for (var reach = TEAM / 2u; reach > 0u; reach /= 2u) {
    workgroupBarrier();
    if (member < reach) { shared_values[member] = max(shared_values[member], shared_values[member + reach]); }
  }
  workgroupBarrier();
  return shared_values[0].xy;
}

struct Scan { before: vec4f, total: vec4f }

// Hillis and Steele's parallel scan: the sum over the members before this one, and over all.
fn team_scan(values: vec4f, member: u32) -> Scan {
  var so_far = values;
  for (var reach = 1u; ; reach *= 2u) {
    workgroupBarrier();
    shared_values[member] = so_far;
    workgroupBarrier();
    if (reach >= TEAM) { break; }
    if (member >= reach) { so_far += shared_values[member - reach]; }
  }
  return Scan(select(vec4f(0.0), shared_values[max(member, 1u) - 1u], member > 0u), shared_values[TEAM - 1u]);
}

@compute @workgroup_size(TEAM)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) member: u32) {
  thread_in_slice = id.x;
  run((dispatch.first_thread + id.x) / TEAM, member);
}
