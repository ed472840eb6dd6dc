import { onTestFinished } from 'vitest';
import { createKafkaClient } from '@/lib/kafka/client';
import type { ConnectionSettings } from '@/lib/kafka/cluster-client';
import { ConsumerGroupSource } from '@/lib/sources/consumer-groups/source';
import { scanningClient } from '@/lib/sources/scan';

/** Our own client, with consumer groups as its one source. */
export function createClusterClient(settings: ConnectionSettings) {
  return scanningClient(createKafkaClient(settings), [new ConsumerGroupSource()]);
}

/** The same, closed when the running test ends. */
export function connect(bootstrap: string, settings: Partial<ConnectionSettings> = {}) {
  const client = createClusterClient({ bootstrapServers: bootstrap.split(','), ...settings });
  onTestFinished(() => client.close());
  return client;
}
