import { readdirSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';

const APP = join(import.meta.dirname, '../../app');

/** Everything that a route.ts in app/ exports, with the path that Next serves it at. */
export async function routeHandlers() {
  const files = readdirSync(APP, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /^route\.[jt]sx?$/.test(basename(file)),
  );
  const handlers = files.map(async (file) => {
    const path = `/${dirname(file).replaceAll(sep, '/')}`.replace(/\[(\w+)\]/g, '{$1}');
    const exported: Record<string, (request: Request, context: object) => Promise<Response>> = await import(
      join(APP, file)
    );
    return Object.entries(exported).map(([method, handle]) => ({ name: `${method} ${path}`, handle }));
  });
  return (await Promise.all(handlers)).flat();
}
