import type { Endpoint } from './endpoint';

/** All that a file in app/ knows of a route. */
export type RouteAddress = Pick<Endpoint, 'method' | 'path'>;

/**
 * The running server, as Next's route handlers see it. Next gives them their own copies of modules, so they
 * import nothing of the server. A failure comes back as a response, and is never thrown across.
 */
export interface Service {
  answer(route: RouteAddress, request: Request, params: Record<string, string>): Promise<Response>;
}

const SERVICE = Symbol.for('offsetscope');
const shared = globalThis as { [SERVICE]?: Service };

export function provideService(service: Service): void {
  shared[SERVICE] = service;
}

type RouteHandler = (request: Request, context: { params: Promise<object> }) => Promise<Response>;

/** Hands the request to the function in lib/server/routes that answers this endpoint. */
export function handlerFor({ method, path }: RouteAddress): RouteHandler {
  return async (request, { params }) => {
    const service = shared[SERVICE];
    if (!service) throw new Error('Start the server with `offsetscope serve` or `npm run dev`.');
    return service.answer({ method, path }, request, { ...(await params) });
  };
}
