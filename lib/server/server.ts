import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Failure, messageOf } from '@/lib/errors';
import { LIMITS } from '@/lib/limits';
import { startBackgroundWork } from '@/lib/runtime/background';
import type { Runtime } from '@/lib/runtime/runtime';
import { createApp } from './app';
import { pageHandler } from './pages';

const SECURITY_HEADERS = new Map([
  ['content-security-policy', "default-src 'none'; frame-ancestors 'none'"],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
  ['x-frame-options', 'DENY'],
]);

/** Long enough for a reset under way to finish and record its result. */
const GRACE_MS = 20_000;

export interface RunningServer {
  /** Where a browser on this machine, or behind the proxy, finds it. */
  url: string;
  stop(): Promise<void>;
}

export async function startServer(runtime: Runtime, { dev }: { dev: boolean }): Promise<RunningServer> {
  const { host, port, publicUrl } = runtime.config.server;
  // Next needs Node's own Request and Response.
  const listener = getRequestListener(createApp(runtime, pageHandler(dev)).fetch, {
    overrideGlobalObjects: false,
  });
  // A cursor over thousands of partitions travels in the URL.
  const server = createServer(
    { maxHeaderSize: 2 * LIMITS.cursorLength },
    (request, response) => void listener(request, response.setHeaders(SECURITY_HEADERS)),
  );

  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new Failure(
      'bad-input',
      'cannot-listen',
      `Cannot listen: ${messageOf(error)}. Try another --port.`,
    );
  });

  const shownHost = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : isIPv6(host) ? `[${host}]` : host;
  const url = new URL(publicUrl ?? `http://${shownHost}:${(server.address() as AddressInfo).port}`).origin;
  const stopBackgroundWork = startBackgroundWork(runtime, url);
  return {
    url,
    async stop() {
      // A connection that was busy at `close` would otherwise be kept alive after its answer.
      const sweep = setInterval(() => server.closeIdleConnections(), 100);
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await Promise.all([once(server.close(), 'close'), stopBackgroundWork()]);
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
