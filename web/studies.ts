import { literal, type StaticValue } from 'lit/static-html.js';
import type { Study } from '../src/experiment/types.ts';

/** In the order of the tabs. A view's code is loaded when it is first shown. */
export const STUDY_VIEWS: Readonly<Record<Study, { name: string; tag: StaticValue; load: () => Promise<unknown> }>> = {
  snr: { name: 'Signal and noise', tag: literal`snr-view`, load: () => import('./views/snr-view.ts') },
  mechanism: { name: 'Mechanism', tag: literal`mechanism-view`, load: () => import('./views/mechanism-view.ts') },
  train: { name: 'Race', tag: literal`race-view`, load: () => import('./views/race-view.ts') },
  fit: { name: 'Fit', tag: literal`fit-view`, load: () => import('./views/fit-view.ts') },
  advise: { name: 'Advice', tag: literal`advise-view`, load: () => import('./views/advise-view.ts') },
  cavi: { name: 'Coordinate ascent', tag: literal`cavi-view`, load: () => import('./views/cavi-view.ts') },
  vae: { name: 'Auto-encoder', tag: literal`vae-view`, load: () => import('./views/vae-view.ts') },
};
