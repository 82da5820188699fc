import * as z from 'zod/mini';
import { InputError, isRecord, suggest } from '../errors.ts';
import { formatCount } from '../limits.ts';

/** The version of experiments, results and links that this release writes. */
export const FORMAT_VERSION = 1;

/** An object that refuses unknown fields and offers the nearest known one. */
export function fields<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `unknown field "${issue.keys[0]}".${suggest(issue.keys[0], Object.keys(shape))}`
        : undefined,
  });
}

function describeFound(input: unknown): string {
  if (input === undefined) return 'it is missing';
  if (Array.isArray(input)) return 'found an array';
  return `found ${isRecord(input) ? 'an object' : String(typeof input === 'string' ? JSON.stringify(input) : input).slice(0, 60)}`;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  int: 'a whole number',
  object: 'an object',
  array: 'an array',
  string: 'text',
};

function explain(issue: z.core.$ZodRawIssue): string {
  const found = describeFound(issue.input);
  const unit = (origin: string): string => ({ array: ' entries', string: ' characters' })[origin] ?? '';
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}, but ${found}.`;
    case 'invalid_value':
      return `expected ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}, but ${found}.`;
    case 'too_big':
      return `the limit is ${formatCount(Number(issue.maximum))}${unit(issue.origin)}${unit(issue.origin) ? '' : `, but ${found}`}.`;
    case 'too_small':
      return unit(issue.origin) ? 'cannot be empty.' : `expected at least ${issue.minimum}, but ${found}.`;
    default:
      return `not a valid value: ${found}.`;
  }
}

/** Parses, or throws an error that names the first field at fault. */
export function validate<Parsed>(schema: z.ZodMiniType<Parsed>, input: unknown, what: string): Parsed {
  const parsed = schema.safeParse(input, { error: explain });
  if (parsed.success) return parsed.data;
  // A misspelt field also makes the right one missing, and the spelling is the cause.
  const { issues } = parsed.error;
  const { path, message } = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const place = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  throw new InputError(`${place.replace(/^\./, '') || what}: ${message}`);
}

export function refuseNewerVersion(input: unknown, what: string): void {
  if (isRecord(input) && typeof input.version === 'number' && input.version > FORMAT_VERSION) {
    throw new InputError(
      `This ${what} has version ${input.version}, and this lab reads up to ${FORMAT_VERSION}. Update estimator-lab.`,
    );
  }
}
