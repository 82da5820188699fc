import { messageOf } from '../src/errors.ts';
import type { Shared } from '../src/sharing/link.ts';
import { createLink } from '../src/sharing/link.ts';
import type { Session } from './session.ts';

/** The address of the editor's stored draft. */
export const DRAFT = '#draft';

const SETTLE_MILLISECONDS = 120;
/** Changes that follow each other this closely, as in a drag, are one entry in the history. */
const GESTURE_MILLISECONDS = 600;

/** Keeps the address bar a link to what the page shows. Each new experiment is an entry in the history. */
export class Address {
  /** Why there is no link. */
  problem?: string;
  private written?: Shared;
  private isNewEntry = false;
  private changedAt = -Infinity;
  private timer?: ReturnType<typeof setTimeout>;
  private turn = 0;

  constructor(
    private readonly session: Session,
    private readonly onChange: () => void,
  ) {}

  /** Call it when the reader has changed the experiment. */
  noteChange(isGestureOver = false): void {
    this.isNewEntry ||= isGestureOver || performance.now() - this.changedAt > GESTURE_MILLISECONDS;
    this.changedAt = performance.now();
  }

  /** Call it when the address has changed from outside, so that nothing older is written over it. */
  forget(): void {
    clearTimeout(this.timer);
    this.turn++;
    this.isNewEntry = false;
  }

  /** Call it at any change in the session. A result that is still growing is not worth a link. */
  follow(): void {
    const { shared, status } = this.session;
    const now = { ...shared, summary: status === 'running' ? undefined : shared.summary };
    const isSame = (['experiment', 'summary', 'view', 'pinned'] as const).every(
      (field) => now[field] === this.written?.[field],
    );
    if (isSame || (!this.isNewEntry && (location.hash === DRAFT || status === 'failed' || status === 'ready'))) return;
    this.written = now;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.write(now), SETTLE_MILLISECONDS);
  }

  async write(shared: Shared): Promise<string | undefined> {
    const turn = ++this.turn;
    let [link, problem]: (string | undefined)[] = [];
    try {
      link = await createLink(shared, location.href);
    } catch (error) {
      problem = messageOf(error);
    }
    if (turn !== this.turn) return link;
    // An older link must not stay in the address bar as if it were this experiment's.
    history[this.isNewEntry ? 'pushState' : 'replaceState'](null, '', link ?? DRAFT);
    this.isNewEntry = false;
    this.problem = problem;
    this.onChange();
    return link;
  }
}
