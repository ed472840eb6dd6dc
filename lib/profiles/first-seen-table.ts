import type { Kysely } from 'kysely';
import { z } from 'zod';
import { clientGuessSchema } from '@/lib/model/client-guess';
import type { GroupFirstSeen } from '@/lib/model/knowledge';
import { isoTime } from '@/lib/text/time';
import { batches } from '@/lib/collections';
import { decodeRows, noRowsIfDamaged } from '@/lib/store/rows';
import type { Store } from '@/lib/store/store';

const ROWS_PER_STATEMENT = 1_000;

type Tables = {
  group_sightings: {
    cluster_key: string;
    group_id: string;
    first_seen_at: string;
    gone_since: string | null;
    client: string | null;
    client_evidence: string | null;
  };
};

export interface StoredFirstSeen extends GroupFirstSeen {
  goneSince: number | null;
}

const timeOf = (text: string): number => z.number().parse(Date.parse(text));

/** When each group of one cluster was first seen, and the client that it last seemed to run. */
export class FirstSeenStore {
  readonly #db: Kysely<Tables>;

  constructor(
    store: Store,
    private readonly clusterKey: string,
  ) {
    this.#db = store.withTables<Tables>();
  }

  async all(): Promise<Map<string, StoredFirstSeen>> {
    const rows = await this.#db
      .selectFrom('group_sightings')
      .selectAll()
      .where('cluster_key', '=', this.clusterKey)
      .execute()
      .catch(noRowsIfDamaged);
    return new Map(
      decodeRows(
        this.#db,
        'group_sightings',
        rows,
        ({ group_id, first_seen_at, gone_since, client, client_evidence: evidence }) => [
          group_id,
          {
            firstSeenAt: timeOf(first_seen_at),
            goneSince: gone_since === null ? null : timeOf(gone_since),
            guess: client === null ? null : clientGuessSchema.parse({ client, evidence }),
          },
        ],
      ),
    );
  }

  /** Also forgets the groups that have been gone since before `forgetBefore`. */
  async put(groups: ReadonlyMap<string, StoredFirstSeen>, forgetBefore: number): Promise<void> {
    const rows = [...groups].map(([group, { firstSeenAt, goneSince, guess }]) => ({
      cluster_key: this.clusterKey,
      group_id: group,
      first_seen_at: isoTime(firstSeenAt),
      gone_since: goneSince === null ? null : isoTime(goneSince),
      client: guess?.client ?? null,
      client_evidence: guess?.evidence ?? null,
    }));
    await this.#db.transaction().execute(async (db) => {
      for (const batch of batches(rows, ROWS_PER_STATEMENT)) {
        const groups = batch.map(({ group_id }) => group_id);
        await db
          .deleteFrom('group_sightings')
          .where('cluster_key', '=', this.clusterKey)
          .where('group_id', 'in', groups)
          .execute();
        await db.insertInto('group_sightings').values(batch).execute();
      }
      await db
        .deleteFrom('group_sightings')
        .where('cluster_key', '=', this.clusterKey)
        .where('gone_since', '<', isoTime(forgetBefore))
        .execute();
    });
  }
}
