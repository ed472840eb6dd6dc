import { createHash } from 'node:crypto';
import { glancingReader, watchingReader } from '@/lib/monitor/clocks/readers';
import { Collector, type Surroundings } from '@/lib/monitor/collector';
import { liveReader, recordedReader, type ClusterReader } from '@/lib/monitor/reader';
import type { ClusterConfig } from '@/lib/config/config';
import { Failure } from '@/lib/errors';
import type { Recording } from '@/lib/recordings/snapshot-file';
import { holdingReader } from '@/lib/monitor/silences/apply';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import type { ProjectionStore } from '@/lib/sources/projections/sql/store';
import { connectSources } from '@/lib/sources/wiring';
import { SharedCollector } from '@/lib/monitor/replicas/shared-collector';
import { DutyLock, type LockSettings } from '@/lib/store/postgres-lock';
import { WHEN_CONNECTED, WHEN_RECORDED, type Capabilities } from '@/lib/model/capabilities';
import type { Store } from '@/lib/store/store';

interface AnyCluster {
  name: string;
  can: Capabilities;
  reader: ClusterReader;
  /** Runs only in the server. */
  collector: Collector;
}

export interface LiveCluster extends AnyCluster {
  source: 'live';
  config: ClusterConfig;
  client: ClusterClient;
  projectionStores: readonly ProjectionStore[];
}

export interface RecordedCluster extends AnyCluster {
  source: 'file';
}

export type Cluster = LiveCluster | RecordedCluster;

/** Every cluster given by flags is named `default`, so those are told apart by their brokers. */
function dutyOf({ name, configured, connection }: ClusterConfig): string {
  const brokers = createHash('sha256').update(connection.bootstrapServers.toSorted().join());
  return configured ? `scan ${name}` : `scan ${name} at ${brokers.digest('hex')}`;
}

export function liveCluster(
  config: ClusterConfig,
  surroundings: Surroundings,
  locks: LockSettings | null,
): LiveCluster {
  const { name } = config;
  const { store, intervalMs } = surroundings;
  const { client, projectionStores } = connectSources(config);
  const log = surroundings.log.child({ cluster: name });
  const scanning = liveReader(client, config, store);
  const watch = { name, settings: config.watch, intervalMs, client, store, log };
  const reader = holdingReader(glancingReader(scanning, watch), name, store);
  const readerOn = (memory: Store): ClusterReader =>
    holdingReader(watchingReader(scanning, { ...watch, store: memory }), name, store);
  const collector = locks
    ? new SharedCollector(
        {
          name,
          lock: new DutyLock(dutyOf(config), locks),
          readerOn,
        },
        { ...surroundings, log },
      )
    : new Collector(readerOn(store), { ...surroundings, log });
  return { source: 'live', can: WHEN_CONNECTED, name, config, client, projectionStores, reader, collector };
}

export function recordedCluster(recording: Recording, surroundings: Surroundings): RecordedCluster {
  const reader = recordedReader(recording);
  return {
    source: 'file',
    can: WHEN_RECORDED,
    name: 'default',
    reader,
    collector: new Collector(reader, surroundings),
  };
}

export function requireLive(cluster: Cluster): LiveCluster {
  if (cluster.source === 'live') return cluster;
  throw new Failure(
    'forbidden',
    'read-only',
    'This is a recording, so it is read-only. Connect to the cluster.',
  );
}
