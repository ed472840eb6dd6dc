import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Level, Logger } from 'pino';

/** Filled in while a request is answered. */
export interface LogNotes {
  user?: string;
  /** The `error.code` of the answer. */
  code?: string;
}

const LONGEST_PATH = 300;

function levelOf(method: string | undefined, path: string, status: number): Level {
  // A probe is told 503 every few seconds until the first scan.
  if (path === '/readyz') return 'debug';
  if (status >= 400) return status === 500 ? 'error' : 'warn';
  return method === 'GET' || method === 'HEAD' ? 'debug' : 'info';
}

/** One entry when the answer ends. Never the query, a header or the body: tokens and records travel in those. */
export function logRequest(log: Logger, request: IncomingMessage, response: ServerResponse): LogNotes {
  const notes: LogNotes = {};
  const startedAt = performance.now();
  const { method, url = '', socket } = request;
  const path = url.replace(/[?#].*/, '').slice(0, LONGEST_PATH);
  const peer = socket.remoteAddress;
  response.once('close', () => {
    const ms = Math.round(performance.now() - startedAt);
    const outcome = response.writableEnded ? { status: response.statusCode } : { abandoned: true };
    const entry = { method, path, ...outcome, ms, peer, ...notes };
    log[levelOf(method, path, response.statusCode)](entry, 'request');
  });
  return notes;
}
