import type { Kysely } from 'kysely';
import { clusterKey } from '@/lib/store/cluster-key';
import type { Store } from '@/lib/store/store';

/** Times are epoch milliseconds. */
type HistoryTables = {
  history_scans: { cluster: string; at: number; began_at: number; partial: number };
  history_watches: { cluster: string; first_at: number; last_at: number };
  history_blocks: {
    cluster: string;
    shard: number;
    first_at: number;
    last_at: number;
    tier: number;
    data: Uint8Array;
  };
  history_groups: {
    cluster: string;
    group_id: string;
    state: string;
    since: number;
    not_before: number | null;
    membership: number;
    commit_set: number;
  };
  history_events: {
    cluster: string;
    group_id: string;
    at: number;
    kind: string;
    topic: string;
    message: string;
    detail: string | null;
  };
};

/** One cluster's part of the store. */
export interface History {
  store: Store;
  db: Kysely<HistoryTables>;
  cluster: string;
}

export function historyOf(store: Store, clusterId: string | null, clusterName: string): History {
  return { store, db: store.withTables<HistoryTables>(), cluster: clusterKey(clusterId, clusterName) };
}

export function atomically<T>(
  { store, cluster }: History,
  work: (history: History) => Promise<T>,
): Promise<T> {
  return store
    .transaction()
    .execute((transaction) =>
      work({ store: transaction, db: transaction.withTables<HistoryTables>(), cluster }),
    );
}

/** Also covers clusters that are no longer watched, whose history nothing else would visit. */
export async function deleteHistoryBefore({ db }: History, time: number): Promise<void> {
  await db.deleteFrom('history_scans').where('at', '<', time).execute();
  await db.deleteFrom('history_watches').where('last_at', '<', time).execute();
  await db.deleteFrom('history_blocks').where('last_at', '<', time).execute();
  await db.deleteFrom('history_events').where('at', '<', time).execute();
  await db
    .deleteFrom('history_groups')
    .where('cluster', 'not in', db.selectFrom('history_watches').select('cluster'))
    .execute();
}
