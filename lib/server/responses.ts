import type { ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { TooManyAttempts } from '@/lib/auth/attempts';
import { Failure, type FailureKind } from '@/lib/errors';
import { toJson } from '@/lib/text/escapes';

const STATUS: Record<FailureKind, number> = {
  'bad-input': 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  refused: 409,
  'too-large': 413,
  unreachable: 503,
};

const JSON_HEADERS = { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store' };

export function jsonResponse(value: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(toJson(value), { status, headers: { ...JSON_HEADERS, ...headers } });
}

export function redirectResponse(location: string): Response {
  return new Response(null, { status: 302, headers: { location, 'cache-control': 'no-store' } });
}

interface FailureAnswer {
  status: number;
  body: { error: { code: string; message: string } };
  headers?: Record<string, string>;
}

/** What the client is told of an error. One that was not expected goes to the log instead. */
export function failureOf(error: unknown, log: Logger, url: string): FailureAnswer {
  if (!(error instanceof Failure)) {
    log.error({ err: error, path: URL.parse(url, 'http://server')?.pathname }, 'request failed');
    const message = "The request failed. The server's log says why.";
    return { status: 500, body: { error: { code: 'internal', message } } };
  }
  const body = { error: { code: error.code, message: error.message } };
  return error instanceof TooManyAttempts
    ? { status: 429, body, headers: { 'retry-after': String(error.waitSeconds) } }
    : { status: STATUS[error.kind], body };
}

/** For a request that no route handler has answered. */
export function sendFailure(response: ServerResponse, { status, body, headers }: FailureAnswer): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { ...JSON_HEADERS, ...headers }).end(toJson(body));
}

/** The file's name may hold a group's id, so all but plain characters are replaced. */
export function downloadResponse(content: BodyInit, mediaType: string, fileName: string): Response {
  const headers = {
    'content-type': `${mediaType}; charset=utf-8`,
    'content-disposition': `attachment; filename="${fileName.replace(/[^\w.-]+/g, '_')}"`,
    'cache-control': 'no-store',
  };
  return new Response(content, { headers });
}
