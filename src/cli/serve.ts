import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';

/** The command is built into dist/, beside the site. */
const SITE = fileURLToPath(new URL(/* @vite-ignore */ 'site', import.meta.url));

/** Serves the built page, and nothing else, to this machine alone. Port 0 picks a free one. */
export async function serveSite(port: number): Promise<{ server: Server; url: string }> {
  const server = createServer(sirv(SITE, { etag: true, maxAge: 0 })).listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${port} is in use. Choose another with --port.`);
  }
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}
