import { AsyncLocalStorage } from 'node:async_hooks';
import type { Service } from '@/lib/api/route-handler';
import { Gate } from '@/lib/auth/gate';
import type { AuthParts } from '@/lib/auth/parts';
import { nameOf, unknownRoute } from './addresses';
import { dispatch } from './dispatch';
import { peerOf, stateOf } from './private-headers';
import { failureOf, jsonResponse } from './responses';
import type { HttpContext, RouteParts } from './route';
import { ROUTES } from './routes';
import { signInRedirects } from './sign-in';

/** Answers for the route handlers in app/. */
export function createService(parts: RouteParts & AuthParts): Service {
  const gate = new Gate(parts);
  const handlers = new Map(
    [
      ...ROUTES.map((route) => [route.endpoint, dispatch(parts, gate, route)] as const),
      ...signInRedirects(parts.config, gate),
    ].map(([address, handle]) => [nameOf(address), handle]),
  );
  // In the context of a request Next takes over `fetch`, and a connection opened there would keep the request alive.
  const outsideNext = AsyncLocalStorage.snapshot();

  async function respond(name: string, http: HttpContext): Promise<Response> {
    try {
      const handle = handlers.get(name);
      if (!handle) throw unknownRoute();
      return await handle(http);
    } catch (error) {
      const { body, status, headers } = failureOf(error, parts.log, http.request.url);
      http.logNotes.code = body.error.code;
      return jsonResponse(body, status, headers);
    }
  }

  return {
    async answer(address, request, params) {
      const state = stateOf(request);
      // The client left before Next came here. Next has dropped the body, which must not pass for an empty one.
      if (!state || request.signal.aborted) return new Response(null, { status: 400 });
      const { logNotes } = state;
      const http: HttpContext = { request, params, peer: peerOf(request), logNotes, cookiesToSet: [] };
      const response = await (state.answering = outsideNext(respond, nameOf(address), http));
      for (const cookie of http.cookiesToSet) response.headers.append('set-cookie', cookie);
      return response;
    },
  };
}
