import { createHash } from 'node:crypto';
import { Collector, type CollectorControls, type Surroundings } from '@/lib/monitor/collector';
import { Monitor, readOnce, type MonitorSetup } from '@/lib/monitor/monitor';
import { ClusterQuery } from '@/lib/monitor/query';
import { recordedReader, type ClusterReader } from '@/lib/monitor/reader';
import { SilenceStore } from '@/lib/monitor/silences/table';
import { monitorStore } from '@/lib/monitor/store';
import { FileProfiles } from '@/lib/profiles/file-profiles';
import { ownWritesSince } from '@/lib/resets/tables/own-writes';
import { clusterKey } from '@/lib/store/cluster-key';
import { unconnectedConfig, type ClusterConfig } from '@/lib/config/config';
import { readOnlyRecording, recordedClient } from '@/lib/recordings/client';
import type { Recording } from '@/lib/recordings/snapshot-file';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import type { ProjectionStore } from '@/lib/sources/projections/sql/store';
import { connectSources } from '@/lib/sources/wiring';
import { SharedCollector } from '@/lib/monitor/replicas/shared-collector';
import { DutyLock, type LockSettings } from '@/lib/store/postgres-lock';
import { WHEN_CONNECTED, WHEN_RECORDED, type Capabilities } from '@/lib/model/capabilities';
import type { Store } from '@/lib/store/store';

export interface Cluster {
  name: string;
  /** For the API to show. Code asks `can`. */
  source: 'live' | 'file';
  can: Capabilities;
  config: ClusterConfig;
  client: ClusterClient;
  projectionStores: readonly ProjectionStore[];
  query: ClusterQuery;
  /** Runs only in the server. */
  collector: CollectorControls;
  fileProfiles: FileProfiles;
}

/** Every cluster given by flags is named `default`, so those are told apart by their brokers. */
function dutyOf({ name, configured, connection }: ClusterConfig): string {
  const brokers = createHash('sha256').update(connection.bootstrapServers.toSorted().join());
  return configured ? `scan ${name}` : `scan ${name} at ${brokers.digest('hex')}`;
}

export function liveCluster(
  config: ClusterConfig,
  surroundings: Surroundings,
  locks: LockSettings | null,
): Cluster {
  const { name } = config;
  const { store, intervalMs } = surroundings;
  const { client, projectionStores } = connectSources(config);
  const log = surroundings.log.child({ cluster: name });
  const fileProfiles = new FileProfiles(config.profiles);
  const monitorOn = (stateStore: Store): MonitorSetup => ({
    client,
    settings: config.watch,
    intervalMs,
    storeOf: (clusterId) =>
      monitorStore({ name, fileProfiles, store, stateStore, ownWrites: ownWritesSince, log }, clusterId),
  });
  const reader: ClusterReader = {
    read: (named, transactions) => readOnce(monitorOn(store), named, transactions),
    profiles: (clusterId) => monitorOn(store).storeOf(clusterId).profiles(),
    silences: (clusterId) => new SilenceStore(store, clusterKey(clusterId, name)).inForce(Date.now()),
  };
  const scannerOn = (stateStore: Store): Monitor => new Monitor(monitorOn(stateStore));
  const collector = locks
    ? new SharedCollector(
        { name, lock: new DutyLock(dutyOf(config), locks), reader, scannerOn },
        { ...surroundings, log },
      )
    : new Collector(scannerOn(store), reader, { ...surroundings, log });
  const query = new ClusterQuery(collector, reader);
  return {
    source: 'live',
    can: WHEN_CONNECTED,
    name,
    config,
    client,
    projectionStores,
    query,
    collector,
    fileProfiles,
  };
}

export function recordedCluster(recording: Recording, surroundings: Surroundings): Cluster {
  const reader = recordedReader(recording);
  const collector = new Collector(
    { scan: () => reader.read(), rejudge: () => reader.read() },
    reader,
    surroundings,
  );
  const query = new ClusterQuery(collector, reader);
  return {
    source: 'file',
    can: WHEN_RECORDED,
    name: 'default',
    config: unconnectedConfig('default'),
    client: recordedClient(recording),
    projectionStores: [],
    query,
    collector,
    fileProfiles: new FileProfiles([]),
  };
}

export function requireAble(cluster: Cluster, to: keyof Capabilities): Cluster {
  if (cluster.can[to]) return cluster;
  throw readOnlyRecording();
}
