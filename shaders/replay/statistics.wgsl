// Statistics of an operand x over a group of one row's samples, from which formulas get their sums and softmaxes.
// `dispatch.end_sample` is K.

// The largest x is kept apart from the others, which have a running maximum of their own. So 1 minus the largest
// share is never found by subtraction, and does not underflow however far behind the others are.
struct Partial {
  top: f32,
  top_sample: f32,
  second: f32,
  others: f32,  // Σ exp(x - second) over all but the top sample
  sum: f32,
}

// As STATISTIC_FIELDS on the host.
struct Statistic { top: f32, top_sample: f32, log_others: f32, log_total: f32, sum: f32 }

@group(0) @binding(14) var<storage, read_write> partials: array<Partial>;
@group(0) @binding(15) var<storage, read_write> statistics: array<Statistic>;

fn partial_of(x: f32, sample: u32) -> Partial {
  return Partial(x, f32(sample), -BEYOND_RANGE, 0.0, x);
}

fn merge_partials(a: Partial, b: Partial) -> Partial {
  let lesser = min(a.top, b.top);
  let second = max(lesser, max(a.second, b.second));
  let others = exp(lesser - second) + a.others * exp(a.second - second) + b.others * exp(b.second - second);
  return Partial(max(a.top, b.top), select(a.top_sample, b.top_sample, b.top > a.top), second, others, a.sum + b.sum);
}

fn segments_per_group() -> u32 {
  return (dispatch.end_sample / dispatch.groups + dispatch.segment_length - 1u) / dispatch.segment_length;
}

// The statistic whose groups start at `first`, for the group that holds `sample`. Where K does not divide into the
// groups this reads stale values, into coefficients that no estimator uses at that K.
fn statistic_for(first: u32, groups: u32, row: u32, sample: u32) -> Statistic {
  let group = min(sample / max(dispatch.end_sample / groups, 1u), groups - 1u);
  return statistics[(first + group) * rows() + row];
}
