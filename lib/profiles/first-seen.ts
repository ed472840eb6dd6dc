import { guessClient } from '@/lib/model/client-guess';
import type { Snapshot } from '@/lib/model/snapshot';
import { savedFirstSeen } from './last-seen';
import { FirstSeenStore, type StoredFirstSeen } from './first-seen-table';
import type { Store } from '@/lib/store/store';
import { clusterKey } from '@/lib/store/cluster-key';
import { DAY_MS } from '@/lib/text/time';

/** Long enough that a group whose commits have expired still has its client remembered. */
const REMEMBER_GONE_MS = 30 * DAY_MS;

/** Only the process that scans writes them, so they are read again just in case another did meanwhile. */
const REREAD_AFTER_MS = 60_000;

interface Cached {
  until: number;
  groups: ReadonlyMap<string, StoredFirstSeen>;
}

/** By cluster first: a replica writes through its lock's store, and reads through another. */
const cache = new Map<string, WeakMap<Store, Cached>>();

export async function firstSeenOf(store: Store, key: string): Promise<ReadonlyMap<string, StoredFirstSeen>> {
  const stores = cache.get(key) ?? new WeakMap<Store, Cached>();
  cache.set(key, stores);
  const known = stores.get(store);
  if (known && known.until > Date.now()) return known.groups;
  const groups = await savedFirstSeen(store, key);
  stores.set(store, { until: Date.now() + REREAD_AFTER_MS, groups });
  return groups;
}

/** Called after each scan. An empty group shows nothing of its client, so that is noted while it runs. */
export async function rememberGroups(store: Store, cluster: string, snapshot: Snapshot): Promise<void> {
  const key = clusterKey(snapshot.clusterId, cluster);
  const changed = changedFirstSeen(await firstSeenOf(store, key), snapshot);
  if (changed.size === 0) return;
  await new FirstSeenStore(store, key).put(changed, snapshot.scannedAt - REMEMBER_GONE_MS);
  cache.delete(key);
}

export function changedFirstSeen(
  known: ReadonlyMap<string, StoredFirstSeen>,
  { groups, problems, scannedAt }: Snapshot,
): Map<string, StoredFirstSeen> {
  const changed = new Map<string, StoredFirstSeen>();
  for (const group of groups.values()) {
    const before = known.get(group.id);
    const guess = guessClient(group) ?? before?.guess ?? null;
    const firstSeenAt = before?.goneSince === null ? before.firstSeenAt : scannedAt;
    if (before?.goneSince !== null || guess?.client !== before.guess?.client) {
      changed.set(group.id, { firstSeenAt, guess, goneSince: null });
    }
  }
  // While a broker is not listing its groups, one that is missing has not gone.
  for (const [id, before] of problems.length === 0 ? known : []) {
    if (before.goneSince === null && !groups.has(id)) changed.set(id, { ...before, goneSince: scannedAt });
  }
  return changed;
}
