import type { History } from './history';
import { batches } from '@/lib/collections';

/** A group as it was last seen. It is written only when one of these changes. */
export interface LastSeenGroup {
  group: string;
  state: string;
  /** The first scan that showed this state. */
  since: number;
  /** The last scan that showed another; null when the group had this state when first seen. */
  notBefore: number | null;
  /** Checksums of who its members are, and of which partitions have a commit. */
  membership: number;
  commitSet: number;
}

/** Of all groups, or of the one named. */
export function selectLastSeenGroups({ db, cluster }: History, group?: string): Promise<LastSeenGroup[]> {
  const query = db
    .selectFrom('history_groups')
    .select(['group_id as group', 'state', 'since', 'not_before as notBefore'])
    .select(['membership', 'commit_set as commitSet'])
    .where('cluster', '=', cluster);
  return (group === undefined ? query : query.where('group_id', '=', group)).execute();
}

export async function saveLastSeenGroups(
  history: History,
  lastSeen: readonly LastSeenGroup[],
): Promise<void> {
  const rows = lastSeen.map(({ group, notBefore, commitSet, ...rest }) => ({
    cluster: history.cluster,
    group_id: group,
    not_before: notBefore,
    commit_set: commitSet,
    ...rest,
  }));
  await deleteLastSeenGroups(
    history,
    lastSeen.map(({ group }) => group),
  );
  for (const batch of batches(rows)) await history.db.insertInto('history_groups').values(batch).execute();
}

export async function deleteLastSeenGroups(
  { db, cluster }: History,
  groups: readonly string[],
): Promise<void> {
  for (const ids of batches(groups)) {
    await db
      .deleteFrom('history_groups')
      .where('cluster', '=', cluster)
      .where('group_id', 'in', ids)
      .execute();
  }
}
