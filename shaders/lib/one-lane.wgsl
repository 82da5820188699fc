// One sample at a time in each thread. A hardware GPU runs best with few registers in use.

alias Real = f32;
alias Bits = u32;
alias SignedBits = i32;

const LANES = 1u;
const LANE_NUMBERS = 0u;

fn from_vec4(values: vec4f) -> Real { return values.x; }
fn lane_sum(values: Real) -> f32 { return values; }
fn lane_max(values: Real) -> f32 { return values; }
fn lane_dot(a: Real, b: Real) -> f32 { return a * b; }
fn sum_of_other_lanes(values: Real) -> Real { return 0.0; }

fn shift_left(bits: Bits, places: u32) -> Bits { return bits << places; }
fn rotate_left(bits: Bits, by: u32) -> Bits { return (bits << by) | (bits >> (32u - by)); }
