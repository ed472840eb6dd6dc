import type { Kysely } from 'kysely';
import { isoTime } from '@/lib/text/time';
import { decodeRows } from '@/lib/store/rows';
import type { Store } from '@/lib/store/store';

/** A browser that has signed in. Its roles are not kept: they follow the configuration. */
export interface StoredSession {
  /** Of the cookie's secret. */
  hash: string;
  method: 'password' | 'oidc' | 'operator-token';
  name: string;
  teams: string[];
  subject?: string;
  /** Ties it to the password, the token or the provider that let it in, so that it ends when that changes. */
  proof: string;
  seenAt: string;
  expiresAt: string;
}

type Tables = { sessions: { hash: string; body: string; seen_at: string; expires_at: string } };

export class SessionStore {
  readonly #db: Kysely<Tables>;

  constructor(store: Store) {
    this.#db = store.withTables<Tables>();
  }

  /** All that have not reached their end, or the one with this hash. */
  async load(hash?: string): Promise<StoredSession[]> {
    const live = this.#db.selectFrom('sessions').selectAll().where('expires_at', '>', isoTime(Date.now()));
    const rows = await (hash === undefined ? live : live.where('hash', '=', hash)).execute();
    return decodeRows(this.#db, 'sessions', rows, ({ body, seen_at }) => ({
      ...(JSON.parse(body) as StoredSession),
      seenAt: seen_at,
    }));
  }

  /** Also clears away those that have ended. */
  async add(session: StoredSession): Promise<void> {
    const { hash, seenAt, expiresAt } = session;
    await this.#db.deleteFrom('sessions').where('expires_at', '<=', isoTime(Date.now())).execute();
    await this.#db
      .insertInto('sessions')
      .values({ hash, body: JSON.stringify(session), seen_at: seenAt, expires_at: expiresAt })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async touch(hash: string, at: string): Promise<void> {
    await this.#db
      .updateTable('sessions')
      .set({ seen_at: at })
      .where('hash', '=', hash)
      .where('seen_at', '<', at)
      .execute();
  }

  async remove(hash: string): Promise<void> {
    await this.#db.deleteFrom('sessions').where('hash', '=', hash).execute();
  }
}
