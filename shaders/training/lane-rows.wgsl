// Rows whose replicates are lanes, each with its own θ, φ and examples.
// Generated: LANE_SIZE, ROWS_ARE_STEPS.

// What follows from a lane's θ and φ: LANE_SIZE values for each lane of the tile, then those for each row.
@group(0) @binding(16) var<storage, read_write> lane_values: array<f32>;
@group(0) @binding(17) var<storage, read> lane_seeds: array<u32>;

var<private> lane_in_tile: u32;
var<private> first_row_value: u32;

fn lane_value_at(at: i32) -> u32 {
  return u32(at) * dispatch.replicates + lane_in_tile;
}

fn own_value_at(at: i32) -> u32 {
  return u32(at) * rows() + first_row_value;
}

// Returns the number that stands for the replicate in the address of its noise.
fn enter_row(row: u32) -> u32 {
  lane_in_tile = row % dispatch.replicates;
  first_row_value = LANE_SIZE * dispatch.replicates + row;
  let seed = lane_seeds[dispatch.first_replicate + lane_in_tile];
  if (ROWS_ARE_STEPS) {
    enter_example(row / dispatch.replicates);
  } else if (EXAMPLE_SIZE > 0u) {
    enter_example(example_at((dispatch.first_example + row / dispatch.replicates) % dispatch.batch_size, seed));
  }
  return seed;
}
