// Special functions. src/math/special.ts has the f64 counterparts of those that JavaScript lacks.

fn expm1(x: Real) -> Real {
  let tail = 1.0 / 120.0 + x * (1.0 / 720.0 + x * (1.0 / 5040.0 + x / 40320.0));
  let series = x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * tail))));
  return select(exp(x) - 1.0, series, abs(x) < Real(0.5));
}

// Half of x, less whole turns. 2π is in two parts, the first short enough for its multiples to be exact.
// A driver may join the two again, and the error is then about that of rounding x.
fn half_angle(x: Real) -> Real {
  let turns = round(x * 0.15915494309189535);
  return 0.5 * ((x - turns * 6.28125) - turns * 1.9353071795864769e-3);
}

fn precise_sin(x: Real) -> Real {
  let half = half_angle(x);
  return 2.0 * near_sine(half) * near_cosine(half);
}

fn precise_cos(x: Real) -> Real {
  let half = half_angle(x);
  return (near_cosine(half) - near_sine(half)) * (near_cosine(half) + near_sine(half));
}

// WGSL promises only 12 bits of atan. The angle is halved twice, and the series is then short.
fn precise_atan(x: Real) -> Real {
  let is_steep = abs(x) > Real(1.0);
  var y = select(x, -1.0 / x, is_steep);
  y /= 1.0 + sqrt(1.0 + y * y);
  y /= 1.0 + sqrt(1.0 + y * y);
  let t = y * y;
  let angle = 4.0 * y * (1.0 - t * (1.0 / 3.0 - t * (1.0 / 5.0 - t * (1.0 / 7.0 - t / 9.0))));
  return angle + select(Real(0.0), sign(x) * 1.5707963267948966, is_steep);
}

// The tail is exp(-x² / 2) times a smooth function of t, here a least-squares fit that is good to 1e-7.
fn log_phi(x: Real) -> Real {
  let t = 1.0 / (1.0 + 0.35 * abs(x));
  let u = 2.0 * t - 1.0;
  let high = -1.981161801e-03 + u * (-3.171614177e-04 + u * (3.241393828e-04 + u * 2.417003659e-05));
  let middle = -4.616710816e-02 + u * (-1.080241516e-02 + u * (8.437050996e-03 + u * (2.084466545e-03 + u * high)));
  let log_tail = log(t) - 0.5 * x * x + (-1.373400762e+00 + u * (6.771938978e-01 + u * (5.145777951e-02 + u * middle)));
  return select(log1p(-exp(log_tail)), log_tail, x < Real(0.0));
}

// A small x is raised by 6, through Γ(x + 1) = x Γ(x), to where the series is good to f32's last digit.
fn stirling(x: Real) -> Real {
  let is_small = x < Real(6.0);
  let raised = select(x, x + 6.0, is_small);
  let t = 1.0 / (raised * raised);
  let series = (1.0 / 12.0 - t * (1.0 / 360.0 - t / 1260.0)) / raised;
  let s = min(x, Real(6.0));
  let r = 1.0 / (s + 6.0);
  let shrink = (s + 1.0) * r * (s + 2.0) * r * (s + 3.0) * r * (s + 4.0) * r * (s + 5.0) * r;
  return series + select(Real(0.0), -(s + 0.5) * log(s * r) - log(shrink) - 6.0, is_small);
}

fn stirling_slope(x: Real) -> Real {
  let is_small = x < Real(6.0);
  let raised = select(x, x + 6.0, is_small);
  let t = 1.0 / (raised * raised);
  let series = -t * (1.0 / 12.0 - t * (1.0 / 120.0 - t / 252.0));
  let reciprocals = 1.0 / (x + 1.0) + 1.0 / (x + 2.0) + 1.0 / (x + 3.0) + 1.0 / (x + 4.0) + 1.0 / (x + 5.0);
  return series + select(Real(0.0), log(raised / x) - 0.5 * (1.0 / x + 1.0 / raised) - reciprocals, is_small);
}
