// For Adam and the moments: here each output is simply one of the sums.

@group(0) @binding(5) var<storage, read_write> sums: array<f32>;

fn first_pair_of(output: u32) -> u32 {
  return 0u;
}

fn output_of(output: u32, first_pair: u32, replicate: u32) -> Output {
  let value = sums[output];
  return Output(value, is_beyond_range(value));
}
