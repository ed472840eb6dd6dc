import type { RouteAddress } from '@/lib/api/route-handler';
import { SIGN_IN_REDIRECTS } from '@/lib/api/sign-in';
import { Failure } from '@/lib/errors';
import { ROUTES } from './routes';

/** Each has a route handler in app/. All else that the server answers is a page or a page's file. */
export const ADDRESSES: readonly RouteAddress[] = [
  ...ROUTES.map(({ endpoint }) => endpoint),
  ...SIGN_IN_REDIRECTS,
];

export function nameOf({ method, path }: RouteAddress): string {
  return `${method} ${path}`;
}

export function unknownRoute(): Failure {
  return new Failure('not-found', 'unknown-route', 'No such route. /api/v1/openapi.json lists them.');
}

function segmentsOf(path: string): string[] {
  try {
    return path.split('/').map(decodeURIComponent);
  } catch {
    return [];
  }
}

/** Next would answer an unknown path with a page and an unknown method with nothing, where scripts expect JSON. */
export function findAddress(method: string, path: string): RouteAddress | undefined {
  const given = segmentsOf(path);
  return ADDRESSES.find((address) => {
    if (address.method !== (method === 'HEAD' ? 'GET' : method)) return false;
    const wanted = address.path.split('/');
    return (
      wanted.length === given.length &&
      wanted.every((segment, at) => (segment.startsWith('{') ? given[at] !== '' : given[at] === segment))
    );
  });
}
