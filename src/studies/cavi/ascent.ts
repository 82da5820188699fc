import type { CaviTables, Moments } from './tables.ts';

export interface Update {
  readonly factor: Moments;
  readonly elbo: number;
  readonly error: number;
}

/** A way of taking log q_k = E[log p] over the other factors, plus a constant. */
export interface Ascent {
  readonly kind: CaviTables['updates'];
  /** Of the start. It is asked for before any update. */
  startElbo(): Promise<number>;
  update(latent: number): Promise<Update>;
}
