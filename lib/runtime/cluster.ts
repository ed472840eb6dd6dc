import type { Logger } from 'pino';
import { Collector } from '@/lib/collector/collector';
import { liveReader, recordedReader, type ClusterReader } from '@/lib/collector/reader';
import type { ClusterConfig } from '@/lib/config/config';
import { Failure } from '@/lib/errors';
import type { Recording } from '@/lib/formats/snapshot-file';
import { createClusterClient } from '@/lib/kafka/client';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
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
  const client = createClusterClient(config.connection);
  const reader = liveReader(client, config, store);
  const collector = new Collector(reader, intervalMs, log.child({ cluster: config.name }));
  return { source: 'live', name: config.name, config, client, reader, collector };
}

export function recordedCluster(recording: Recording, intervalMs: number, log: Logger): RecordedCluster {
  const reader = recordedReader(recording);
  return { source: 'file', name: 'default', reader, collector: new Collector(reader, intervalMs, log) };
}

export function requireLive(cluster: Cluster): LiveCluster {
  if (cluster.source === 'live') return cluster;
  throw new Failure(
    'forbidden',
    'read-only',
    'This is a recording, so it is read-only. Connect to the cluster.',
  );
}
