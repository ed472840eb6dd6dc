// The real `offsetscope serve`, with its default settings.
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK } from '@/dev/kafka/ports';
import { callApi } from '@/lib/api/call';
import { listClusters } from '@/lib/api/clusters';
import { eventually } from '../../support/kafka';
import { spawnCli } from '../../support/offsetscope';

const POLL_MS = 250;
const SCAN_TIMEOUT_MS = 300_000;

export interface Server {
  url: string;
  pid: number;
  /** When the latest scan began. Throws if the last attempt failed. */
  scannedAt(): Promise<string | null>;
  /** Waits for a scan other than the one that began then, and says when it began. */
  scanAfter(last: string | null): Promise<string>;
  nextScan(): Promise<void>;
}

/** With a bootstrap server, `use` begins after the first scan. */
export async function withServer<Result>(
  bootstrap: string | null,
  use: (server: Server) => Promise<Result>,
  flags: readonly string[] = [],
): Promise<Result> {
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const child = spawnCli([
    'serve',
    '--port',
    `${port}`,
    ...(bootstrap ? ['--bootstrap-server', bootstrap] : []),
    ...flags,
  ]);
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  try {
    await eventually(() =>
      fetch(`${url}/healthz`).catch(() => Promise.reject(new Error(`No server. ${log}`))),
    );
    const scannedAt = async (): Promise<string | null> => {
      const { health } = (await callApi(listClusters, {}, { baseUrl: url })).clusters[0]!;
      const problem = health.error ?? health.problems[0];
      if (problem) throw new Error(`A scan failed. ${problem.message}`);
      return health.scannedAt;
    };
    const scanAfter = async (last: string | null): Promise<string> => {
      const deadline = Date.now() + SCAN_TIMEOUT_MS;
      for (;;) {
        const latest = await scannedAt();
        if (latest !== null && latest !== last) return latest;
        if (Date.now() > deadline) throw new Error(`The server has stopped scanning. ${log}`);
        await sleep(POLL_MS);
      }
    };
    if (bootstrap) await scanAfter(null);
    return await use({
      url,
      pid: child.pid!,
      scannedAt,
      scanAfter,
      nextScan: async () => void (await scanAfter(await scannedAt())),
    });
  } finally {
    child.kill('SIGKILL');
    await child;
  }
}
