// Works out every replayed coefficient of one sample of one row. Generated: formulas, RESULTS.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= dispatch.threads) { return; }
  let thread = dispatch.first_thread + id.x;
  let row = thread % rows();
  let sample = thread / rows();
  var results = formulas(row, sample);
  for (var number = 0u; number < RESULTS; number++) {
    row_values[row_value_at(1u + number, row, sample)] = results[number];
  }
}
