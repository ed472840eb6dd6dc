// A route handler is given no socket, so what it needs to know of one travels in these headers.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { LogNotes } from './request-log';

/** Not X-Forwarded-For, of which Next keeps the client's own. */
const PEER = 'x-offsetscope-peer';
const REQUEST_ID = 'x-offsetscope-request';

/** What the service tells the listener of a request. */
export interface RequestState {
  logNotes: LogNotes;
  /** Goes on when the client leaves, and a stop waits for it. */
  answering?: Promise<unknown>;
}

const openRequests = new Map<string, RequestState>();

/** Overwrites whatever the client sent under these names: sign-in by a proxy trusts the peer's address. */
export function setPrivateHeaders(
  request: IncomingMessage,
  response: ServerResponse,
  state: RequestState,
): void {
  const id = randomUUID();
  request.headers[PEER] = request.socket.remoteAddress ?? '';
  request.headers[REQUEST_ID] = id;
  openRequests.set(id, state);
  response.once('close', () => openRequests.delete(id));
}

export function peerOf({ headers }: Request): string {
  return headers.get(PEER) ?? '';
}

/** Undefined once the client has left. */
export function stateOf({ headers }: Request): RequestState | undefined {
  return openRequests.get(headers.get(REQUEST_ID) ?? '');
}
