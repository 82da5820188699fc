import { parentPort } from 'node:worker_threads';
import { fulfil } from '../experiment/thread.ts';

parentPort?.on('message', (order) => parentPort?.postMessage(fulfil(order)));
