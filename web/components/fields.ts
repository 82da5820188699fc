import { html, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';

/** Fields of an experiment, as they were typed. */
export type Changes = Readonly<Record<string, unknown>>;

/** The detail of an `edit` event. It is a function because reading a field can fail. */
export type Edit = () => Changes;

export function emitEdit({ target }: Event, edit: Edit): void {
  target?.dispatchEvent(new CustomEvent<Edit>('edit', { detail: edit, bubbles: true }));
}

/** A number as people type it, with separators between thousands. Anything else stays text, for the error to quote. */
export function numberIn(typed: string): number {
  const text = typed.trim();
  const value = Number(/^[1-9]\d{0,2}([, ]\d{3})+$/.test(text) ? text.replace(/\D/g, '') : text);
  return (text === '' || Number.isNaN(value) ? text : value) as number;
}

export function numberField(name: string, label: string, value: unknown, hint?: string): TemplateResult {
  return textField(name, label, value, (text) => ({ [name]: text.trim() === '' ? undefined : numberIn(text) }), hint);
}

export function textField(
  name: string,
  label: string,
  value: unknown,
  read: (text: string) => Changes,
  hint = '',
): TemplateResult {
  const onChange = (event: Event): void => emitEdit(event, () => read((event.target as HTMLInputElement).value));
  return html`<label class="field" title=${hint}><span>${label}</span>
    <input name=${name} .value=${live(String(value ?? ''))} autocomplete="off" spellcheck="false" @change=${onChange} />
  </label>`;
}

export type Options = readonly (readonly [value: string, text: string])[];

export function select(
  name: string,
  label: string,
  options: Options,
  chosen: string,
  choose: (value: string, event: Event) => void,
): TemplateResult {
  return html`<select name=${name} aria-label=${label} @change=${(event: Event) => choose((event.target as HTMLSelectElement).value, event)}>
    ${options.map(([value, text]) => html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`)}
  </select>`;
}

export function selectField(
  name: string,
  label: string,
  options: Options,
  chosen: string,
  read: (value: string) => Changes,
): TemplateResult {
  const control = select(name, label, options, chosen, (value, event) => emitEdit(event, () => read(value)));
  return html`<label class="field"><span>${label}</span>${control}</label>`;
}

export function slider(
  name: string,
  label: string,
  [min, max, step]: readonly number[],
  value: number,
  move: (value: number, event: Event) => void,
  text = `${value}`,
): TemplateResult {
  const onInput = (event: Event): void => move((event.target as HTMLInputElement).valueAsNumber, event);
  return html`<label class="side slider"><span>${label}</span>
    <input type="range" name=${name} min=${min} max=${max} step=${step} .value=${live(`${value}`)} aria-valuetext=${text} @input=${onInput} /><b>${text}</b>
  </label>`;
}
