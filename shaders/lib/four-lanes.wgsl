// Four samples at a time in each thread. They share every load of data and every update of a running sum,
// which are what cost most on a software adapter.

alias Real = vec4f;
alias Bits = vec4u;
alias SignedBits = vec4i;

const LANES = 4u;
const LANE_NUMBERS = vec4u(0u, 1u, 2u, 3u);

fn from_vec4(values: vec4f) -> Real { return values; }
fn lane_sum(values: Real) -> f32 { return (values.x + values.y) + (values.z + values.w); }
fn lane_max(values: Real) -> f32 { return max(max(values.x, values.y), max(values.z, values.w)); }
fn lane_dot(a: Real, b: Real) -> f32 { return dot(a, b); }
fn sum_of_other_lanes(values: Real) -> Real { return values.yzwx + values.zwxy + values.wxyz; }

// A software adapter shifts one thread at a time, so these get the same bits by exact arithmetic.

fn shift_left(bits: Bits, places: u32) -> Bits { return bits * (1u << places); }

fn top_bits(bits: u32, count: u32) -> u32 {
  if (count > 22u) { return bits >> (32u - count); }
  // Adding 1.5 × 2^23 units lines the lowest wanted bit up with the lowest bit of the significand.
  let unit = 1u << (32u - count);
  let wanted = f32(bitcast<i32>(bits & (0u - unit)));
  return bitcast<u32>(wanted + 0x1.8p23 * f32(unit)) & ((1u << count) - 1u);
}

fn rotate_lane(bits: u32, places: u32) -> u32 { return (bits * (1u << places)) | top_bits(bits, places); }

// One lane after another, because SwiftShader has too few registers to take all four through each step.
fn rotate_left(bits: Bits, by: u32) -> Bits {
  return Bits(rotate_lane(bits.x, by), rotate_lane(bits.y, by), rotate_lane(bits.z, by), rotate_lane(bits.w, by));
}
