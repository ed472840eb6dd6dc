import { createHash } from 'node:crypto';
import type { Kysely } from 'kysely';
import { z } from 'zod';
import { Sights } from './sights';
import { trackSchema, type Track } from './track';
import { toJson } from '@/lib/text/escapes';
import { batches } from '../history/tables/history';
import { decodeRows, noRowsIfDamaged } from '@/lib/store/rows';
import type { Store } from '@/lib/store/store';

type Tables = { group_tracks: { cluster_key: string; group_key: string; track: string } };

const ROWS_AT_ONCE = 200;

const storedSchema = trackSchema.extend({
  id: z.string(),
  topics: z.array(
    z.object({
      name: z.string(),
      id: z.string().nullable(),
      missingSince: z.number().nullable(),
      sights: z.string(),
    }),
  ),
});

/** Hashed, since an id may be too long to index, or hold what a database's text cannot. */
function keyOf(group: string): string {
  return createHash('sha256').update(toJson(group)).digest('hex');
}

function encode(id: string, { topics, ...track }: Track): string {
  const stored: z.output<typeof storedSchema> = {
    ...track,
    id,
    topics: Array.from(topics, ([name, { topicId, missingSince, bytes }]) => ({
      name,
      id: topicId,
      missingSince,
      sights: Buffer.from(bytes).toString('base64'),
    })),
  };
  return toJson(stored);
}

function decode(text: string): [string, Track] {
  const { id, topics, ...track } = storedSchema.parse(JSON.parse(text));
  const entries = topics.map(({ name, id: topicId, missingSince, sights }) => {
    const bytes = new Uint8Array(Buffer.from(sights, 'base64'));
    return [name, new Sights(topicId, bytes, missingSince)] as const;
  });
  return [id, { ...track, topics: new Map(entries) }];
}

/** What is remembered of one cluster's groups across restarts. */
export class TrackStore {
  readonly #db: Kysely<Tables>;

  constructor(
    store: Store,
    private readonly clusterKey: string,
  ) {
    this.#db = store.withTables<Tables>();
  }

  /** All groups, or those named. A group whose row is damaged is watched afresh, which replaces it. */
  async load(groups?: readonly string[]): Promise<Map<string, Track>> {
    const rows = this.#db.selectFrom('group_tracks').where('cluster_key', '=', this.clusterKey);
    const keys =
      groups?.map(keyOf) ??
      (await rows.select('group_key').execute().catch(noRowsIfDamaged)).map((row) => row.group_key);
    const tracks = new Map<string, Track>();
    for (const batch of batches(keys, ROWS_AT_ONCE)) {
      const found = await rows
        .select('track')
        .where('group_key', 'in', batch)
        .execute()
        .catch(noRowsIfDamaged);
      for (const entry of decodeRows(this.#db, 'group_tracks', found, ({ track }) => decode(track)))
        tracks.set(...entry);
    }
    return tracks;
  }

  async save(tracks: readonly (readonly [id: string, Track])[]): Promise<void> {
    const rows = tracks.map(([id, track]) => ({
      cluster_key: this.clusterKey,
      group_key: keyOf(id),
      track: encode(id, track),
    }));
    await this.#db
      .insertInto('group_tracks')
      .values(rows)
      .onConflict((conflict) =>
        conflict
          .columns(['cluster_key', 'group_key'])
          .doUpdateSet(({ ref }) => ({ track: ref('excluded.track') })),
      )
      .execute();
  }

  async delete(groups: readonly string[]): Promise<void> {
    for (const batch of batches(groups.map(keyOf), ROWS_AT_ONCE)) {
      await this.#db
        .deleteFrom('group_tracks')
        .where('cluster_key', '=', this.clusterKey)
        .where('group_key', 'in', batch)
        .execute();
    }
  }
}
