import { CATALOGUE } from '../estimators/catalogue.ts';
import { CUSTOM, type Estimator } from '../estimators/estimator.ts';

/** How a line is drawn. The colour is the name of a CSS variable, so that it follows the light or dark theme. */
export interface Pen {
  readonly colour: string;
  readonly dash: readonly number[];
  /** For a result that another is held against. */
  readonly isFaint?: boolean;
}

const COLOURS = 8;
const CUSTOM_COLOUR = 7;
const DASHES = [[], [7, 4], [2, 3], [9, 3, 2, 3], [12, 4]];

/** Neighbouring colours differ in dash too, and the pair that matters most, IWAE and DReG, are solid. */
const FIRST_DASHES = [3, 1, 2, 0, 1, 0, 2, 3];

export function pen(colour: number, dash = 0): Pen {
  return { colour: `--pen-${colour % COLOURS}`, dash: DASHES[dash % DASHES.length] };
}

/** An estimator has the same pen everywhere. A second use of it in one experiment gets another dash. */
export function penOf({ id, label, record }: Estimator, among: readonly Estimator[]): Pen {
  const repeat = Math.max(
    0,
    among.filter((other) => other.id === id).findIndex((other) => other.label === label),
  );
  if (id === CUSTOM) return pen(CUSTOM_COLOUR, repeat);
  // Filters are compared with IWAE and DReG, and must not share their colours.
  if (record.filters) return record.filters === 'paths' ? pen(4, repeat) : pen(6, 1 + repeat);
  const place = Object.keys(CATALOGUE).indexOf(id);
  return pen(place, FIRST_DASHES[place % COLOURS] + Math.floor(place / COLOURS) + repeat);
}

/** The user's label, else the estimator's name. */
export function nameOf({ id, label, record }: Estimator): string {
  return label === id ? record.name : label;
}
