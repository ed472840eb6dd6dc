import { wholeSpan, type Span } from './scans';
import { atomically, type History } from './history';

/** `from` and `to` are the times of its first and last samples. */
export interface BlockHead extends Span {
  shard: number;
  tier: number;
}

export interface StoredBlock extends BlockHead {
  data: Uint8Array;
}

const HEAD = ['shard', 'tier', 'first_at as from', 'last_at as to'] as const;

export async function insertBlocks({ db, cluster }: History, blocks: readonly StoredBlock[]): Promise<void> {
  const rows = blocks.map(({ from, to, ...block }) => ({ cluster, first_at: from, last_at: to, ...block }));
  if (rows.length > 0) await db.insertInto('history_blocks').values(rows).execute();
}

/** Oldest first within each shard. */
export function selectBlockHeads({ db, cluster }: History, shards: readonly number[]): Promise<BlockHead[]> {
  return db
    .selectFrom('history_blocks')
    .select(HEAD)
    .where('cluster', '=', cluster)
    .where('shard', 'in', shards)
    .orderBy('shard')
    .orderBy('first_at')
    .execute();
}

/** The blocks that reach into the span, oldest first. */
export function selectBlocks({ db, cluster }: History, shard: number, span: Span): Promise<StoredBlock[]> {
  const { from, to } = wholeSpan(span);
  return db
    .selectFrom('history_blocks')
    .select([...HEAD, 'data'])
    .where('cluster', '=', cluster)
    .where('shard', '=', shard)
    .where('first_at', '<=', to)
    .where('last_at', '>=', from)
    .orderBy('first_at')
    .execute();
}

export interface Replacement {
  old: readonly BlockHead[];
  merged: readonly StoredBlock[];
}

/** All or nothing. Fails if another process has meanwhile rewritten one of the old blocks. */
export function replaceBlocks(history: History, replacements: readonly Replacement[]): Promise<void> {
  return atomically(history, async (transaction) => {
    for (const { old, merged } of replacements) {
      for (const { shard, tier, from, to } of old) {
        const { numDeletedRows } = await transaction.db
          .deleteFrom('history_blocks')
          .where((row) => row.and({ cluster: history.cluster, shard, tier, first_at: from, last_at: to }))
          .executeTakeFirstOrThrow();
        if (numDeletedRows === 0n) throw new Error('Another process is packing the same history.');
      }
      await insertBlocks(transaction, merged);
    }
  });
}
