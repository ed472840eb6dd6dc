import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { provideService } from '@/lib/api/route-handler';
import { Failure, messageOf } from '@/lib/errors';
import { LIMITS } from '@/lib/limits';
import { startBackgroundWork } from '@/lib/runtime/background';
import type { Runtime } from '@/lib/runtime/runtime';
import { keepHeapSmall } from './heap';
import { requestListener } from './listener';
import { nextApp } from './next';
import { createService } from './service';

/** Long enough for a reset under way to finish and record its result, and within Kubernetes' 30 s. */
const GRACE_MS = 20_000;

/** Above the 60 s for which proxies reuse a connection: one that we closed first would be a 502. */
const KEEP_ALIVE_MS = 75_000;

export interface RunningServer {
  /** Where a browser on this machine, or behind the proxy, finds it. */
  url: string;
  stop(): Promise<void>;
}

async function drained(underWay: ReadonlySet<Promise<unknown>>): Promise<void> {
  while (underWay.size > 0) await Promise.allSettled(underWay);
}

export async function startServer(runtime: Runtime, { dev }: { dev: boolean }): Promise<RunningServer> {
  keepHeapSmall();
  const { host, port, publicUrl } = runtime.config.server;
  const listener = requestListener(runtime.config.server, runtime.log, nextApp(dev));
  provideService(createService(runtime));
  // Connections do not say what is under way: a handler outlives its client, and browsers open spare ones.
  const underWay = new Set<Promise<unknown>>();
  const server = createServer(
    // A cursor over thousands of partitions travels in the URL.
    { maxHeaderSize: 2 * LIMITS.cursorLength, keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => {
      const handled = listener(request, response).finally(() => underWay.delete(handled));
      underWay.add(handled);
    },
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
      runtime.log.info({ requests: underWay.size }, 'stopping');
      // A connection that was busy at `close` would otherwise be kept alive after its answer.
      const sweep = setInterval(() => server.closeIdleConnections(), 100);
      server.close();
      const finished = await Promise.race([
        Promise.all([drained(underWay), stopBackgroundWork()]),
        sleep(GRACE_MS, null, { ref: false }),
      ]);
      clearInterval(sweep);
      server.closeAllConnections();
      if (finished) runtime.log.info('stopped');
      else runtime.log.warn({ requests: underWay.size }, 'stopped with work under way');
    },
  };
}
