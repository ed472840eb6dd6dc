import type { Logger } from 'pino';
import { glancingReader, watchingReader } from '@/lib/clocks/readers';
import { Collector } from '@/lib/collector/collector';
import { liveReader, recordedReader, type ClusterReader } from '@/lib/collector/reader';
import type { ClusterConfig } from '@/lib/config/config';
import { Failure } from '@/lib/errors';
import type { Recording } from '@/lib/formats/snapshot-file';
import { holdingReader } from '@/lib/holds/holds';
import { createClusterClient } from '@/lib/kafka/client';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { NO_KAFKA, withProjections } from '@/lib/projections/client';
import { ProjectionStore } from '@/lib/projections/store';
import type { Store } from '@/lib/store/store';

interface AnyCluster {
  name: string;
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

export function liveCluster(
  config: ClusterConfig,
  intervalMs: number,
  store: Store,
  log: Logger,
): LiveCluster {
  const kafka =
    config.connection.bootstrapServers.length > 0 ? createClusterClient(config.connection) : NO_KAFKA;
  const projectionStores = config.projectionStores.map((settings) => new ProjectionStore(settings));
  const client = withProjections(kafka, projectionStores);
  const clusterLog = log.child({ cluster: config.name });
  const scanning = liveReader(client, config, store);
  const watch = { name: config.name, settings: config.watch, intervalMs, client, store, log: clusterLog };
  const reader = holdingReader(glancingReader(scanning, watch), config.name, store);
  const watching = holdingReader(watchingReader(scanning, watch), config.name, store);
  const collector = new Collector(watching, intervalMs, clusterLog);
  return { source: 'live', name: config.name, config, client, projectionStores, reader, collector };
}

export function recordedCluster(recording: Recording, intervalMs: number, log: Logger): RecordedCluster {
  const reader = recordedReader(recording);
  const collector = new Collector(reader, intervalMs, log);
  return { source: 'file', name: 'default', reader, collector };
}

export function requireLive(cluster: Cluster): LiveCluster {
  if (cluster.source === 'live') return cluster;
  throw new Failure(
    'forbidden',
    'read-only',
    'This is a recording, so it is read-only. Connect to the cluster.',
  );
}
