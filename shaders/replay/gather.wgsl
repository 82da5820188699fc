// The first level of a statistic: each thread takes one segment of one group of one row. Generated: formulas.

fn single(row: u32, sample: u32) -> Partial {
  return partial_of(formulas(row, sample)[0], sample);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let row = thread % rows();
  let group = thread / rows() / segments_per_group();
  let group_size = dispatch.end_sample / dispatch.groups;
  let start = group * group_size + thread / rows() % segments_per_group() * dispatch.segment_length;
  let end = min(start + dispatch.segment_length, (group + 1u) * group_size);
  var partial = single(row, start);
  for (var sample = start + 1u; sample < end; sample++) { partial = merge_partials(partial, single(row, sample)); }
  partials[thread] = partial;
}
