import type { Input } from '../../ir/node.ts';
import type { Level, Slot } from './runner.ts';

/** Gives each array that rows work on a place among the activations. */
export class Arena {
  readonly sizes: Record<Level, number> = { example: 0, sample: 0 };
  private readonly slots: Record<Level, Map<Input, Slot>> = { example: new Map(), sample: new Map() };

  place(input: Input, level: Level, size = input.size): Slot {
    const slot = this.slots[level].get(input) ?? { level, start: this.sizes[level], size };
    if (!this.slots[level].has(input)) this.sizes[level] += size;
    this.slots[level].set(input, slot);
    return slot;
  }

  /** Makes part of a slot an array of its own. */
  alias(input: Input, slot: Slot): void {
    this.slots[slot.level].set(input, slot);
  }

  /** A sample can also read what its example has. */
  find(input: Input, level: Level): Slot | undefined {
    return this.slots[level].get(input) ?? this.slots.example.get(input);
  }
}
