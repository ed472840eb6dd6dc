import type { Snapshot } from '@/lib/offsets/snapshot';

/** Kafka's own id where it has one, since every cluster that is given by flags is named `default`. */
export function clusterKey(name: string, { clusterId }: Snapshot): string {
  return clusterId === null ? `name:${name}` : `id:${clusterId}`;
}
