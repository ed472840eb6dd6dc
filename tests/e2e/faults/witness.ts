import { setTimeout as sleep } from 'node:timers/promises';
import { listClusters } from '../../../lib/api/clusters';
import { getGroup } from '../../../lib/api/groups';
import type { Alert } from '../../../lib/alerts/alert';
import type { GroupView } from '../../../lib/monitor/views/group-view';
import { eventually } from '../../support/kafka';
import { configFile, startServer } from '../../support/offsetscope';
import { startReceiver } from '../../support/receiver';
import { COMMITTED, END, EXPOSED, MOVING, STOPPED } from './scene';

/** They say that something cannot be seen, which is true. The scene gives no cause for any other. */
const TRUE_OF_A_FAULT = ['unreadable', 'cluster-partial', 'cluster-unreachable'];

export type Witness = Awaited<ReturnType<typeof startWitness>>;

/**
 * An offsetscope that alerts on every finding of every scan at once, and a reader of its API.
 * `lies` gathers each number that is neither right nor unknown, and each finding or alert that is false.
 */
export async function startWitness(bootstrap: string, requestTimeout: string) {
  const receiver = await startReceiver<{ alerts: (Alert & { status: string })[] }>();
  const config = configFile({
    clusters: [
      {
        name: 'default',
        bootstrapServers: bootstrap,
        requestTimeout,
        allowWrites: true,
        guards: { quietPeriod: '200ms' },
        watch: { minRecords: 1 },
      },
    ],
    alerts: {
      openAfter: '0s',
      clearAfter: '0s',
      receivers: [{ name: 'all', type: 'webhook', url: receiver.url, severity: 'info' }],
    },
  });
  const server = await startServer(['--config', config]);
  const lies = new Set<string>();
  const highest = new Map<string, bigint>();

  function check({ id, partitions, findings, partial, lag }: GroupView) {
    const expect = (what: string, value: unknown, right: unknown) => {
      if (value !== null && value !== right) lies.add(`${id}: ${what} is ${value}, not ${right}`);
    };
    for (const { kind, message } of findings) if (!TRUE_OF_A_FAULT.includes(kind)) lies.add(message);
    if (!partial) expect('the partition count', partitions.length, MOVING.includes(id) ? 1 : 3);
    if (!partial && !MOVING.includes(id)) expect('the lag', lag, 3600n);
    for (const { position, committed, logStart, end } of partitions) {
      if (position !== 'unknown') expect('the position', position, 'in-range');
      expect('the log start', logStart, 0n);
      expect('the end', end, BigInt(END));
      const least = highest.get(id) ?? 0n;
      if (!MOVING.includes(id)) expect('the commit', committed, BigInt(COMMITTED));
      else if (committed !== null && committed < least) lies.add(`${id} went from ${least} to ${committed}`);
      else highest.set(id, committed ?? least);
    }
  }

  let watching = true;
  const watched = (async () => {
    for (; watching; await sleep(400)) {
      for (const id of [...STOPPED, ...MOVING, EXPOSED]) {
        await server.api(getGroup, { cluster: 'default', query: { id } }).then(
          ({ group }) => check(group),
          (error) => watching && lies.add(`${id}: ${error.message}`),
        );
      }
    }
  })();

  const alerts = () => receiver.accepted.flatMap(({ body }) => body.alerts);
  const health = async () => (await server.api(listClusters, {})).clusters[0]!.health;
  return {
    server,
    alerts,
    health,
    highestCommitOf: (group: string) => highest.get(group) ?? 0n,
    lies: () => [
      ...lies,
      ...alerts().flatMap(({ kind, message }) => (TRUE_OF_A_FAULT.includes(kind) ? [] : `alert: ${message}`)),
    ],
    openAlerts() {
      const last = new Map(alerts().map((alert) => [alert.id, alert]));
      return [...last.values()].flatMap(({ status, kind }) => (status === 'open' ? kind : []));
    },
    /** Resolves when that many more scans have been published. */
    async scans(count: number) {
      const seen = new Set([(await health()).scannedAt]);
      await eventually(async () => seen.add((await health()).scannedAt).size > count);
    },
    async stop() {
      watching = false;
      const exitCode = await server.stop();
      await watched;
      receiver.close();
      return exitCode;
    },
  };
}
