import type { Failure, FailureKind } from '@/lib/errors';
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

export function jsonResponse(value: unknown, status = 200): Response {
  const headers = { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store' };
  return new Response(toJson(value), { status, headers });
}

export function failureResponse({ kind, code, message }: Failure): Response {
  return jsonResponse({ error: { code, message } }, STATUS[kind]);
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
