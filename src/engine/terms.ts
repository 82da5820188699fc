import { STREAMED, type Streamed } from '../estimators/channels.ts';
import { ROLES, type Role } from '../estimators/record.ts';

/**
 * The passes over a row's samples. `stream` draws from the guide and serves every K at once. `replay` draws the same
 * samples again for each K, with coefficients worked out from their log weights. `sleep` streams the model's samples.
 * `filter` is a particle filter.
 */
export type PassKind = 'stream' | 'replay' | 'sleep' | 'filter';

/** A way of weighting samples: one that streams, or the number of a replayed coefficient. */
export type Channel = Streamed | number;

/** The power of Σw that a channel's sums are divided by. */
export function powerOf(channel: Channel): number {
  return typeof channel === 'number' ? 0 : STREAMED[channel];
}

/** Σ_k channel_k × (the role's gradient)_k, which starts at `start` in a row of sums. */
export interface Term {
  readonly role: Role;
  readonly channel: Channel;
  readonly start: number;
  readonly size: number;
}

/** The terms that one pass makes. */
export class Terms {
  readonly all: Term[] = [];

  /** Adds a term, unless one with its role and channel is here already, and returns the one that is here. */
  include(term: Term): Term {
    const known = this.all.find(({ role, channel }) => role === term.role && channel === term.channel);
    if (!known) this.all.push(term);
    return known ?? term;
  }

  of(role?: Role): Term[] {
    return this.all.filter((term) => term.role === role);
  }

  get roles(): Role[] {
    return ROLES.filter((role) => this.of(role).length > 0);
  }

  /** The channels in which features of any of these roles are added up. */
  channels(roles: ReadonlySet<Role> = new Set(ROLES)): Channel[] {
    const used = new Set(this.all.filter(({ role }) => roles.has(role)).map(({ channel }) => channel));
    // Σ w (1 - w) g is updated from Σ w g.
    if (used.has('w_rest')) used.add('w');
    const streamed = (Object.keys(STREAMED) as Streamed[]).filter((channel) => used.has(channel));
    return [...streamed, ...[...used].filter((channel) => typeof channel === 'number')];
  }
}
