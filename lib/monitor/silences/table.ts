import { randomUUID } from 'node:crypto';
import type { Kysely } from 'kysely';
import { z } from 'zod';
import { SEVERITIES, type Severity } from '@/lib/model/finding-kinds';
import { silenceSchema, type Silence } from './silence';
import { isoTime } from '@/lib/text/time';
import { decodeRows } from '@/lib/store/rows';
import type { Store } from '@/lib/store/store';

/** A silence, with the finding as it stood when the silence was placed. `hold` is its stored name. */
export interface StoredSilence {
  group: string;
  kind: string;
  severity: Severity;
  since: string | null;
  hold: Silence;
}

const storedSchema = z.object({
  group: z.string(),
  kind: z.string(),
  severity: z.enum(SEVERITIES),
  since: z.string().nullable(),
  hold: silenceSchema,
});

const parse = ({ body }: { body: string }): StoredSilence => storedSchema.parse(JSON.parse(body));

type Tables = {
  holds: {
    id: string;
    cluster_key: string;
    group_id: string;
    kind: string;
    body: string;
    ends_at: string | null;
  };
};

/** Silences that have ended are kept, for the group's timeline. */
export class SilenceStore {
  readonly #db: Kysely<Tables>;

  constructor(
    store: Store,
    private readonly clusterKey: string,
  ) {
    this.#db = store.withTables<Tables>();
  }

  async inForce(now: number): Promise<StoredSilence[]> {
    const rows = await this.#db
      .selectFrom('holds')
      .select('body')
      .where('cluster_key', '=', this.clusterKey)
      .where((eb) => eb('ends_at', 'is', null).or('ends_at', '>', isoTime(now)))
      .execute();
    return decodeRows(this.#db, 'holds', rows, parse);
  }

  async ofGroup(group: string): Promise<StoredSilence[]> {
    const rows = await this.#db
      .selectFrom('holds')
      .select('body')
      .where('cluster_key', '=', this.clusterKey)
      .where('group_id', '=', group)
      .execute();
    return decodeRows(this.#db, 'holds', rows, parse);
  }

  /** Takes the place of any silence on the same finding. */
  async place(stored: StoredSilence): Promise<void> {
    const { group, kind, hold } = stored;
    await this.#db.transaction().execute(async (db) => {
      await this.#end(db, group, kind, hold.at);
      const row = { cluster_key: this.clusterKey, group_id: group, kind, body: JSON.stringify(stored) };
      await db
        .insertInto('holds')
        .values({ ...row, id: randomUUID(), ends_at: hold.until })
        .execute();
    });
  }

  end(group: string, kind: string, now: number): Promise<void> {
    return this.#end(this.#db, group, kind, isoTime(now));
  }

  async #end(db: Kysely<Tables>, group: string, kind: string, at: string): Promise<void> {
    await db
      .updateTable('holds')
      .set({ ends_at: at })
      .where('cluster_key', '=', this.clusterKey)
      .where('group_id', '=', group)
      .where('kind', '=', kind)
      .where((eb) => eb('ends_at', 'is', null).or('ends_at', '>', at))
      .execute();
  }
}
