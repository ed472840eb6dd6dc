import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Kysely, Migrator, sql } from 'kysely';
import { Failure, messageOf } from '@/lib/errors';
import { MIGRATIONS } from './migrations';
import { sqliteDialect } from './sqlite';

/** Each module of lib/store declares the tables that it keeps, with `withTables`. */
export type Store = Kysely<Record<never, never>>;

/**
 * `create` is for commands that write. With `if-present` a command that only reads leaves nothing
 * behind, and `memory` is for a recording, which has nothing to keep.
 */
export type StoreMode = 'create' | 'if-present' | 'memory';

export async function openStore(dataDir: string, mode: StoreMode): Promise<Store> {
  const file = join(dataDir, 'offsetscope.db');
  const onDisk = mode === 'create' || (mode === 'if-present' && existsSync(file));
  try {
    if (onDisk) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const store: Store = new Kysely({ dialect: sqliteDialect(onDisk ? file : ':memory:') });
    await migrate(store);
    return store;
  } catch (error) {
    throw new Failure('bad-input', 'store-unavailable', `Cannot open ${file}: ${messageOf(error)}`);
  }
}

async function migrate(store: Store): Promise<void> {
  const applied = await appliedMigrations(store);
  if (applied.some((name) => !(name in MIGRATIONS))) {
    throw new Error('a newer offsetscope wrote it. Upgrade, or choose another --data-dir.');
  }
  if (applied.length === Object.keys(MIGRATIONS).length) return;
  const provider = { getMigrations: () => Promise.resolve(MIGRATIONS) };
  const { error } = await new Migrator({ db: store, provider }).migrateToLatest();
  if (error) throw error;
}

async function appliedMigrations(store: Store): Promise<string[]> {
  const tables = await store.introspection.getTables({ withInternalKyselyTables: true });
  if (!tables.some(({ name }) => name === 'kysely_migration')) return [];
  const { rows } = await sql<{ name: string }>`select name from kysely_migration`.execute(store);
  return rows.map(({ name }) => name);
}
