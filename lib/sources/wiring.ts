import type { ClusterConfig } from '@/lib/config/config';
import { createKafkaClient } from '@/lib/kafka/client';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { ConsumerGroupSource } from './consumer-groups/source';
import { ProjectionSource } from './projections/source';
import { ProjectionStore } from './projections/sql/store';
import { scanningClient } from './scan';

/** Connects a cluster's sources. A source is listed after those whose consumers it builds on. */
export function connectSources(config: ClusterConfig): {
  client: ClusterClient;
  projectionStores: ProjectionStore[];
} {
  const kafka = config.connection.bootstrapServers.length > 0 ? createKafkaClient(config.connection) : null;
  const projectionStores = config.projectionStores.map((settings) => new ProjectionStore(settings));
  const sources = [...(kafka ? [new ConsumerGroupSource()] : []), new ProjectionSource(projectionStores)];
  return { client: scanningClient(kafka, sources), projectionStores };
}
