import { html, type TemplateResult } from 'lit';

/** The box that invites files. The page takes those that are dropped, and `take` gets those that are chosen. */
export function filePicker(invitation: string, link: string, take: (files: File[]) => unknown): TemplateResult {
  const onChange = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    take([...(input.files ?? [])]);
    // Otherwise choosing the same file again, after an edit, would be no change.
    input.value = '';
  };
  return html`<label class="drop">${invitation}, or <u>${link}</u><input type="file" multiple @change=${onChange} /></label>`;
}
