import { fulfil } from '../../src/experiment/thread.ts';

self.addEventListener('message', ({ data }) => self.postMessage(fulfil(data)));
