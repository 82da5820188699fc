// Rows whose replicates all have the same θ, φ and examples.

// Returns the number that stands for the replicate in the address of its noise.
fn enter_row(row: u32) -> u32 {
  enter_example(dispatch.first_example + row / dispatch.replicates);
  return dispatch.first_replicate + row % dispatch.replicates;
}
