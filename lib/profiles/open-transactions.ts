import type { Knowledge } from '@/lib/model/knowledge';
import { logOf, partitionName, type Snapshot } from '@/lib/model/snapshot';

interface Open {
  lastStable: bigint;
  since: number | null;
  firstSeenAt: number;
}

/** One scan cannot tell a transaction's age, but its last stable offset stands still from scan to scan. */
export class OpenTransactions {
  #open: Map<string, Open> | null = null;

  observe({ topics, scannedAt }: Snapshot): void {
    const open = new Map<string, Open>();
    for (const { name: topic, partitions } of topics.values()) {
      for (const { partition, lastStable, end } of partitions) {
        if (lastStable === null || end === null || lastStable >= end) continue;
        const name = partitionName({ topic, partition });
        const before = this.#open?.get(name);
        const firstSeenAt = before?.lastStable === lastStable ? before.firstSeenAt : scannedAt;
        open.set(name, { lastStable, firstSeenAt, since: this.#open && firstSeenAt });
      }
    }
    this.#open = open;
  }

  seenSince(snapshot: Snapshot): Knowledge['transactionSeenSince'] {
    const open = this.#open;
    return (partition) => {
      const seen = open?.get(partitionName(partition));
      if (seen && seen.lastStable === logOf(snapshot, partition)?.lastStable) return seen.since;
      return open && snapshot.scannedAt;
    };
  }
}
