// The f64 counterparts of shaders/lib/special.wgsl.
export const HALF_LOG_TWO_PI = 0.5 * Math.log(2 * Math.PI);

/** From here up, the series below are good to f64's last digit. */
const SERIES_FROM = 15;

function approximation(x: number): number {
  return (x - 0.5) * Math.log(x) - x + HALF_LOG_TWO_PI;
}

/** log Γ(x) less Stirling's approximation, for positive x. A small x is first raised by Γ(x + 1) = x Γ(x). */
export function stirling(x: number): number {
  let [raised, product] = [x, 1];
  for (; raised < SERIES_FROM && raised > 0; raised++) product *= raised;
  const t = 1 / (raised * raised);
  const series = (1 / 12 - t * (1 / 360 - t * (1 / 1260 - t * (1 / 1680 - t / 1188)))) / raised;
  return raised === x ? series : series + approximation(raised) - Math.log(product) - approximation(x);
}

export function stirlingSlope(x: number): number {
  let [raised, reciprocals] = [x, 0];
  for (; raised < SERIES_FROM && raised > 0; raised++) reciprocals += 1 / raised;
  const t = 1 / (raised * raised);
  const series = -t * (1 / 12 - t * (1 / 120 - t * (1 / 252 - t * (1 / 240 - t / 132))));
  return raised === x ? series : series + Math.log(raised / x) + 0.5 * (1 / x - 1 / raised) - reciprocals;
}

export function logGamma(x: number): number {
  return approximation(x) + stirling(x);
}

/** log Φ(x): by its power series near 0, and by Laplace's continued fraction in the tails. */
export function logPhi(x: number): number {
  const size = Math.abs(x);
  const logDensity = -0.5 * x * x - HALF_LOG_TWO_PI;
  let folded = size < 2.5 ? 1 : size;
  for (let n = 80; n > 0; n--) folded = size < 2.5 ? 1 + (folded * x * x) / (2 * n + 1) : size + n / folded;
  if (size < 2.5) return Math.log(0.5 + Math.exp(logDensity) * x * folded);
  const logTail = logDensity - Math.log(folded);
  return x < 0 ? logTail : Math.log1p(-Math.exp(logTail));
}
