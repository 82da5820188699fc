/** P(|T| ≤ t) for Student's t with a whole number of degrees of freedom, by its finite series in cos θ. */
function centralProbability(t: number, freedom: number): number {
  const angle = Math.atan(t / Math.sqrt(freedom));
  const isOdd = freedom % 2 === 1;
  let term = isOdd ? Math.cos(angle) : 1;
  let series = 0;
  for (let power = isOdd ? 1 : 0; power <= freedom - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
}

const halfWidths = new Map<string, number>();

/** The number of standard errors on each side of an interval. */
export function halfWidth(freedom: number, level = 0.95): number {
  const key = `${freedom} ${level}`;
  if (!halfWidths.has(key)) {
    let [low, high] = [0, 1_024];
    while (high - low > 1e-10) {
      const middle = (low + high) / 2;
      if (centralProbability(middle, freedom) < level) low = middle;
      else high = middle;
    }
    halfWidths.set(key, high);
  }
  return halfWidths.get(key) as number;
}
