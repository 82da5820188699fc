import { LitElement } from 'lit';

/** Renders without a shadow root, so that one stylesheet serves the whole page. */
export class LightElement extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}
