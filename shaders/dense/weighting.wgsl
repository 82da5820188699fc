fn weight_of(row: u32) -> f32 {
  return bitcast<f32>(dispatch.factor) * select(1.0, row_values[row_value_at(dispatch.plane, row, 0u)], dispatch.plane > 0u);
}
