import { LitElement } from 'lit';

/** Renders without a shadow root, so that one stylesheet serves the page and uPlot alike. */
export class LightElement extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}
