// One number for each sample of each row, in planes. Plane 0 holds the log weights, and after them the row's offset.
// Plane 1 + n holds replayed coefficient n.

@group(0) @binding(10) var<storage, read_write> row_values: array<f32>;

fn row_value_at(plane: u32, row: u32, sample: u32) -> u32 {
  return (plane * (dispatch.largest_k + 1u) + sample) * rows() + row;
}
