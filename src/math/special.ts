const HALF_LOG_TWO_PI = 0.5 * Math.log(2 * Math.PI);

/** log Γ(x) for positive x, by Stirling's series after enough steps of Γ(x + 1) = x Γ(x). */
export function logGamma(x: number): number {
  let [raised, product] = [x, 1];
  for (; raised < 15 && raised > 0; raised++) product *= raised;
  const t = 1 / (raised * raised);
  const series = (1 / 12 - t * (1 / 360 - t * (1 / 1260 - t * (1 / 1680 - t / 1188)))) / raised;
  return (raised - 0.5) * Math.log(raised) - raised + HALF_LOG_TWO_PI + series - Math.log(product);
}
