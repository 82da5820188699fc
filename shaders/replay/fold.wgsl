// The second level of a statistic: each thread merges the segments of one group of one row.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let first = thread / rows() * segments_per_group() * rows() + thread % rows();
  var whole = partials[first];
  for (var segment = 1u; segment < segments_per_group(); segment++) {
    whole = merge_partials(whole, partials[first + segment * rows()]);
  }
  // `others` is at least 1, unless the group has a single sample. Then `second` is far enough down to stand for none.
  let log_others = whole.second - whole.top + log(max(whole.others, 1.0));
  let statistic = Statistic(whole.top, whole.top_sample, log_others, log1p(exp(log_others)), whole.sum);
  statistics[dispatch.statistic * rows() + thread] = statistic;
}
