import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type next from 'next';
import { Failure } from '@/lib/errors';
import { staticFiles, type StaticFiles } from './static-files';

const require = createRequire(import.meta.url);
const PACKAGE_DIR = dirname(require.resolve('offsetscope/package.json'));

export type PageHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

function contentSecurityPolicy(nonce: string, dev: boolean): string {
  return [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}'${dev ? " 'unsafe-eval'" : ''}`,
    `style-src 'self' ${dev ? "'unsafe-inline'" : `'nonce-${nonce}'`}`,
    // Rulers, charts and virtual rows are placed with style attributes.
    "style-src-attr 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');
}

async function loadNext(dev: boolean): Promise<PageHandler> {
  process.env.NEXT_TELEMETRY_DISABLED = '1';
  const app = (require('next') as typeof next)({ dev, dir: PACKAGE_DIR });
  await app.prepare();
  return app.getRequestHandler();
}

/** Next renders the pages. It loads with the first request, so a server that only scripts use never pays for it. */
export function pageHandler(dev: boolean): PageHandler {
  let loading: Promise<PageHandler> | undefined;
  let sendFile: StaticFiles | undefined;
  return async (request, response) => {
    if (!loading && !dev && !existsSync(join(PACKAGE_DIR, '.next', 'BUILD_ID'))) {
      throw new Failure('unreachable', 'pages-not-built', 'The pages are not built. Run `npm run build`.');
    }
    if (!dev) sendFile ??= staticFiles(join(PACKAGE_DIR, '.next', 'static'));
    if (await sendFile?.(request, response)) return;
    const render = await (loading ??= loadNext(dev));
    const nonce = randomBytes(16).toString('base64');
    const policy = contentSecurityPolicy(nonce, dev);
    // Next takes the nonce for its scripts from the request's copy of the policy.
    request.headers['content-security-policy'] = policy;
    response.setHeader('content-security-policy', policy);
    await render(request, response);
  };
}
