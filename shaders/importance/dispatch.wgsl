// What every kernel is told. A tile is a range of replicates by a range of a batch's examples, or by a filter's
// steps. Each such pair is a row, and each row has a few states: the sums over some of its samples.
// The host reads the field names from here, and every field is a u32.

struct Dispatch {
  first_thread: u32,     // a large dispatch is cut into slices
  threads: u32,
  first_replicate: u32,
  replicates: u32,
  first_example: u32,
  examples: u32,
  state: u32,            // the first state written
  other_state: u32,      // merge: the first state read
  first_sample: u32,     // filter: the steps already done
  end_sample: u32,       // filter and replay: K
  segment_length: u32,   // for each thread: samples, or a filter's steps, or Adam's coordinates
  seed: u32,
  stream: u32,
  batches: u32,
  largest_k: u32,
  kept: u32,             // log weights that the host wants to see
  kept_replicates: u32,  // that those, or the traces, come from
  recipe_size: u32,      // estimates: the numbers that it is told about each K
  groups: u32,           // replay: of the statistic being found
  statistic: u32,        // replay: where that statistic's groups start
  step: u32,             // lanes: of training, counting from 0
  pool: u32,             // lanes: the examples that there are to draw from
  batch_size: u32,       // lanes: the examples that a step draws
  repeat: u32,           // filter: which of a step's independent runs this is
  first_image: u32,      // dense: where there is no pool
  left: u32,             // dense: where each operand starts, and its elements
  left_size: u32,
  right: u32,
  right_size: u32,
  result: u32,
  inner_size: u32,       // dense: the terms of each sum
  left_stride: u32,      // dense: from one element of the left operand to the next, and from one term to the next
  term_stride: u32,
  plane: u32,            // dense: of the coefficient that weights each row, or 0
  factor: u32,           // dense: the bits of an f32 that multiplies them all
  mean_factor: u32,      // Adam: the bits of the f32 that multiplies the running mean
  square_factor: u32,    // Adam: and of the one for the running square
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;

fn rows() -> u32 {
  return dispatch.replicates * dispatch.examples;
}
