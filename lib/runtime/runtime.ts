import type { Logger } from 'pino';
import type { Health } from '@/lib/monitor/health';
import type { Config } from '@/lib/config/config';
import { Failure } from '@/lib/errors';
import type { Recording } from '@/lib/recordings/snapshot-file';
import { lockSettingsOf } from '@/lib/monitor/replicas/replica';
import { StoreMonitor } from '@/lib/store/monitor';
import { isPostgres } from '@/lib/store/postgres-dialect';
import type { LockSettings } from '@/lib/store/postgres-lock';
import { openStore, type Store, type StoreMode } from '@/lib/store/store';
import { isoTime } from '@/lib/text/time';
import { listed } from '@/lib/text/words';
import { liveCluster, recordedCluster, type Cluster } from './cluster';
import { log } from './log';
import { groupScope, may, type Holder } from '@/lib/api/permissions';

/** What one process holds open, whether it is the server or a command. */
export interface Runtime {
  config: Config;
  log: Logger;
  store: Store;
  /** Set when other replicas may share the store. */
  locks: LockSettings | null;
  database(): Health['database'];
  clusters: ReadonlyMap<string, Cluster>;
  close(): Promise<void>;
}

export interface RuntimeOptions {
  store: StoreMode;
  /** Stands in for the configured clusters. */
  recording?: Recording;
}

export async function openRuntime(
  config: Config,
  { recording, ...options }: RuntimeOptions,
): Promise<Runtime> {
  const mode = recording ? 'memory' : options.store;
  const monitor = new StoreMonitor();
  const store = await openStore(config.dataDir, mode, { databaseUrl: config.databaseUrl, monitor });
  const locks = isPostgres(store) ? lockSettingsOf(config, monitor) : null;
  const database = (): Health['database'] => {
    // Each scan writes, so a refusal that two scans have not met again is over.
    const { status = 'ok', message = null, since } = monitor.trouble(2 * config.interval + 5_000) ?? {};
    return { kind: locks ? 'postgresql' : 'sqlite', status, message, since: since ? isoTime(since) : null };
  };
  const surroundings = { intervalMs: config.interval, store, database, log };
  const clusters: Cluster[] = recording
    ? [recordedCluster(recording, surroundings)]
    : config.clusters.map((cluster) => liveCluster(cluster, surroundings, locks));
  return {
    config,
    log,
    store,
    locks,
    database,
    clusters: new Map(clusters.map((cluster) => [cluster.name, cluster])),
    async close() {
      await Promise.all(clusters.map(({ collector }) => collector.close()));
      await Promise.all(clusters.map(({ client }) => client.close()));
      await store.destroy();
    },
  };
}

/** With only the clusters that the holder may read, whose queries show only the groups that it may. */
export function scopedRuntime(runtime: Runtime, holder: Holder): Runtime {
  const clusters = new Map<string, Cluster>();
  for (const [name, cluster] of runtime.clusters) {
    if (may(holder, 'read', name))
      clusters.set(name, { ...cluster, query: cluster.query.within(groupScope(holder, 'read', name)) });
  }
  return { ...runtime, clusters };
}

export function clusterNamed({ clusters }: Runtime, name: string): Cluster {
  const cluster = clusters.get(name);
  if (cluster) return cluster;
  const known = clusters.size > 0 ? `There is ${listed([...clusters.keys()], 10)}.` : 'None is configured.';
  throw new Failure('not-found', 'unknown-cluster', `No cluster is named ${name}. ${known}`);
}
