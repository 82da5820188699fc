// Counter-addressed noise. Threefry-4x32-13 (Salmon et al. 2011) turns a sample's address into the starting state of
// xoshiro128++ (Blackman and Vigna 2021), which supplies that sample's draws. No draw depends on the thread that
// makes it. src/math/random.ts draws the same bits on the host.

struct Words { a: Bits, b: Bits, c: Bits, d: Bits }

// Words b and d trade places in every round, which does the work of Threefry's permutation.
fn threefry_round(x: Words, first: u32, second: u32) -> Words {
  let a = x.a + x.b;
  let c = x.c + x.d;
  return Words(a, rotate_left(x.d, second) ^ c, c, rotate_left(x.b, first) ^ a);
}

fn add_key(x: Words, key: vec4u) -> Words {
  return Words(x.a + key.x, x.b + key.y, x.c + key.z, x.d + key.w);
}

fn threefry_first_four(x: Words) -> Words {
  return threefry_round(threefry_round(threefry_round(threefry_round(x, 10u, 26u), 11u, 21u), 13u, 27u), 23u, 5u);
}

fn threefry_second_four(x: Words) -> Words {
  return threefry_round(threefry_round(threefry_round(threefry_round(x, 6u, 20u), 17u, 11u), 25u, 10u), 18u, 20u);
}

fn threefry(counter: Words, key: vec4u) -> Words {
  let parity = 0x1bd11bdau ^ key.x ^ key.y ^ key.z ^ key.w;
  var x = add_key(counter, key);
  x = add_key(threefry_first_four(x), vec4u(key.yzw, parity + 1u));
  x = add_key(threefry_second_four(x), vec4u(key.zw, parity, key.x + 2u));
  x = add_key(threefry_first_four(x), vec4u(key.w, parity, key.x, key.y + 3u));
  x = threefry_round(x, 6u, 20u);
  return Words(x.a, x.d, x.c, x.b);
}

var<private> xoshiro: Words;

fn next_bits() -> Bits {
  let s = xoshiro;
  let c = s.c ^ s.a;
  let d = s.d ^ s.b;
  xoshiro = Words(s.a ^ d, s.b ^ c, c ^ shift_left(s.b, 9u), rotate_left(d, 11u));
  return rotate_left(s.a + s.d, 7u) + s.a;
}

struct Pair { first: Real, second: Real }

// Box-Muller. All 32 bits set the radius, so the tails reach 6.7 standard deviations.
fn normal_pair(radius_bits: Bits, angle_bits: Bits) -> Pair {
  // The uniform is never 0. It can round to 1, where log may come out just above 0.
  let uniform = (Real(radius_bits) + 0.5) * 0x1p-32;
  let radius = sqrt(abs(2.0 * log(uniform)));
  let half = Real(bitcast<SignedBits>(angle_bits)) * (1.5707963267948966 * 0x1p-31);
  let sine = near_sine(half);
  let cosine = near_cosine(half);
  return Pair(radius * (cosine - sine) * (cosine + sine), 2.0 * radius * sine * cosine);
}
