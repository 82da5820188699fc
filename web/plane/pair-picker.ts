import type { TemplateResult } from 'lit';
import { html } from 'lit';
import { select } from '../components/fields.ts';

/** Chooses the latent across and the latent up, counting from 0. Choosing one that is in use swaps them. */
export function pairPicker(
  names: readonly string[],
  pair: readonly number[],
  choose: (pair: readonly number[], event: Event) => void,
): TemplateResult {
  const options = names.map((name, n) => [`${n}`, name] as const);
  const [across, up] = ['across', 'up'].map((name, axis) =>
    select(name, `Latent ${name}`, options, `${pair[axis]}`, (value, event) =>
      choose(Number(value) === pair[1 - axis] ? pair.toReversed() : pair.with(axis, Number(value)), event),
    ),
  );
  return html`<span class="side">${up}<span>against</span>${across}</span>`;
}
