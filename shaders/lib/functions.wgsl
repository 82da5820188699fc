// The operations of src/ir/operations.ts that WGSL lacks, or that it leaves undefined for ordinary arguments.

fn if_less(a: Real, b: Real, less: Real, otherwise: Real) -> Real {
  return select(otherwise, less, a < b);
}

fn to_real(value: i32) -> Real {
  return Real(f32(value));
}

// Integers never depend on the noise, so every lane holds the same one.
fn to_integer(value: Real) -> i32 {
  return i32(vec4f(value).x);
}

// Near 1, WGSL's log is accurate only in absolute terms. This is log(1 + x) = 2 atanh(x / (2 + x)) as a series, for x
// from -1/2 to 1.
fn near_log1p(x: Real) -> Real {
  let s = x / (2.0 + x);
  let t = s * s;
  let tail = fma(t, fma(t, fma(t, Real(2.0 / 13.0), Real(2.0 / 11.0)), Real(2.0 / 9.0)), Real(2.0 / 7.0));
  return s * fma(t, fma(t, fma(t, tail, Real(2.0 / 5.0)), Real(2.0 / 3.0)), Real(2.0));
}

fn log1p(x: Real) -> Real {
  return select(log(1.0 + x), near_log1p(x), abs(x - 0.25) <= Real(0.75));
}

fn softplus(x: Real, exp_of_minus_size: Real) -> Real {
  return if_less(x, Real(0.0), Real(0.0), x) + near_log1p(exp_of_minus_size);
}

// WGSL promises only 11 bits of sin and cos, which would bias the variance of normal draws. These minimax fits are
// good to 6e-8 within ±π/2.
fn near_sine(x: Real) -> Real {
  let t = x * x;
  let tail = fma(t, fma(t, Real(2.600054831e-6), Real(-1.980661524e-4)), Real(8.333017292e-3));
  return x * fma(t, fma(t, tail, Real(-1.666665710e-1)), Real(1.0));
}

fn near_cosine(x: Real) -> Real {
  let t = x * x;
  let tail = fma(t, fma(t, Real(2.319438696e-5), Real(-1.385592721e-3)), Real(4.166398946e-2));
  return fma(t, fma(t, tail, Real(-4.999993229e-1)), Real(1.0));
}

// Some drivers overflow to NaN long after tanh has rounded to 1.
fn safe_tanh(x: Real) -> Real {
  return tanh(clamp(x, Real(-15.0), Real(15.0)));
}

// WGSL's pow is defined only for a positive base. A negative base comes here only with a whole exponent.
fn signed_pow(base: Real, exponent: Real) -> Real {
  let is_zero = base == Real(0.0);
  let size = pow(select(abs(base), Real(1.0), is_zero), exponent);
  let sign = select(Real(1.0), 1.0 - 4.0 * fract(0.5 * exponent), base < Real(0.0));
  let at_zero = select(Real(0.0), Real(BEYOND_RANGE), exponent < Real(0.0)) + Real(exponent == Real(0.0));
  return select(sign * size, at_zero, is_zero);
}

// Stands for a value that is not finite, since WGSL may treat NaN and infinity in any way that it likes.
const BEYOND_RANGE = 1e30;

// 1 where a value is NaN, infinite, or at least 2^56, which is LARGEST_SUM on the host. Only the bits can tell.
fn is_beyond_range(value: Real) -> Real {
  return Real((bitcast<Bits>(value) & Bits(0x7f800000u)) >= Bits((127u + 56u) << 23u));
}
