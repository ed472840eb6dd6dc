import type { Kysely } from 'kysely';
import type { Grant } from '@/lib/permissions';
import { decodeRows } from '@/lib/store/rows';
import type { Store } from '@/lib/store/store';

/** An API token that an admin made. The token itself is kept nowhere. */
export interface StoredToken {
  hash: string;
  name: string;
  grants: Grant[];
  /** The person who is to hold it. */
  owner?: string;
  /** Those of whoever made it. */
  identities: string[];
  createdBy: string;
  createdAt: string;
  expiresAt: string | null;
  seenAt: string | null;
}

type Tables = { api_tokens: { hash: string; name: string; body: string; seen_at: string | null } };

export class TokenStore {
  readonly #db: Kysely<Tables>;

  constructor(store: Store) {
    this.#db = store.withTables<Tables>();
  }

  /** All, or the one with this hash. */
  async load(hash?: string): Promise<StoredToken[]> {
    const all = this.#db.selectFrom('api_tokens').selectAll();
    const rows = await (hash === undefined ? all : all.where('hash', '=', hash)).execute();
    return decodeRows(this.#db, 'api_tokens', rows, ({ body, seen_at }) => ({
      ...(JSON.parse(body) as StoredToken),
      seenAt: seen_at,
    }));
  }

  /** False if the name is taken. */
  async add(token: StoredToken): Promise<boolean> {
    const added = await this.#db
      .insertInto('api_tokens')
      .values({ hash: token.hash, name: token.name, body: JSON.stringify(token), seen_at: null })
      .onConflict((conflict) => conflict.doNothing())
      .returning('hash')
      .execute();
    return added.length > 0;
  }

  async touch(hash: string, at: string): Promise<void> {
    await this.#db.updateTable('api_tokens').set({ seen_at: at }).where('hash', '=', hash).execute();
  }

  async remove(hash: string): Promise<void> {
    await this.#db.deleteFrom('api_tokens').where('hash', '=', hash).execute();
  }
}
