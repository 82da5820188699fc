import type { Threads } from '../../src/cpu/crew.ts';

export const WEB_THREADS: Threads = {
  count: navigator.hardwareConcurrency,
  start(onAnswer, onError) {
    const thread = new Worker(new URL('./thread.ts', import.meta.url), { type: 'module' });
    thread.addEventListener('message', ({ data }) => onAnswer(data));
    thread.addEventListener('error', ({ message }) => onError(new Error(message)));
    return thread;
  },
};
