// What each of the CPU backend's extra threads does.

import type { Order } from '../cpu/crew.ts';
import { Estimates } from '../cpu/estimates.ts';
import { type Stretch, stretchOf } from '../cpu/replicates.ts';
import type { Job } from '../engine/job.ts';
import { SnrPoint } from '../studies/snr/point.ts';

let job: Job;
let estimates: Estimates;

export function fulfil({ recipe, first, count }: Order): Stretch {
  if (recipe) {
    job = new SnrPoint(...(recipe as ConstructorParameters<typeof SnrPoint>)).job;
    estimates = new Estimates(job);
  }
  return stretchOf(job, estimates, first, count);
}
