export const flatten = (nested) =>
  typeof nested === 'object' && nested ? Object.values(nested).flatMap(flatten) : [nested];

const largest = (nested) => flatten(nested).reduce((most, value) => Math.max(most, Math.abs(value)), 0);

/** max |got - want| / max(floor, max |want|). NaN if the shapes differ or a value is missing. */
export function relativeError(got, want, floor = 1) {
  const shapeOf = (nested) => JSON.stringify(nested, (_, value) => (typeof value === 'number' ? 0 : value));
  if (shapeOf(got) !== shapeOf(want)) return Number.NaN;
  const wanted = flatten(want);
  const difference = largest(flatten(got).map((value, n) => value - wanted[n]));
  return difference === 0 ? 0 : difference / Math.max(floor, largest(wanted));
}
