import { onTestFinished } from 'vitest';
import { createClusterClient } from '@/lib/kafka/client';
import type { ConnectionSettings } from '@/lib/kafka/cluster-client';

/** Our own client, closed when the running test ends. */
export function connect(bootstrap: string, settings: Partial<ConnectionSettings> = {}) {
  const client = createClusterClient({ bootstrapServers: bootstrap.split(','), ...settings });
  onTestFinished(() => client.close());
  return client;
}
