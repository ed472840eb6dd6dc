import { sql, type Kysely } from 'kysely';
import { isoTime } from '@/lib/text/time';
import { StoreFailure } from './failure';
import { MIGRATIONS } from './migrations';
import { isPostgres } from './postgres-dialect';
import type { Store } from './store';

type Tables = { kysely_migration: { name: string; timestamp: string } };

const OLDEST_POSTGRES = 14;

export const ALL_MIGRATIONS = Object.keys(MIGRATIONS).sort();

/** Of the schema in use, so that offsetscope can share a database. */
export async function tableNames(store: Store): Promise<string[]> {
  const query = isPostgres(store)
    ? sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema()`
    : sql<{ name: string }>`select name from sqlite_master where type = 'table' order by rowid`;
  return (await query.execute(store)).rows.map(({ name }) => name);
}

export function knownMigrations(names: readonly string[], place: string): string[] {
  const unknown = names.find((name) => !ALL_MIGRATIONS.includes(name));
  if (unknown === undefined) return [...names];
  if (!/^\d{4}-[\w-]+$/.test(unknown))
    throw new StoreFailure('damaged', 'its list of migrations cannot be read');
  throw new Error(`a newer offsetscope wrote it (${unknown}). Upgrade, or choose another ${place}.`);
}

/** Only reads, and fails on a database that this version does not understand. */
export async function appliedMigrations(store: Store): Promise<string[]> {
  if (!(await tableNames(store)).includes('kysely_migration')) return [];
  const rows = await store.withTables<Tables>().selectFrom('kysely_migration').select('name').execute();
  const names = rows.map(({ name }) => name);
  return knownMigrations(names, isPostgres(store) ? 'database' : '--data-dir');
}

async function requireSuitablePostgres(store: Store): Promise<void> {
  const { rows } = await sql<{ major: number; encoding: string }>`
    select current_setting('server_version_num')::int / 10000 as major,
      current_setting('server_encoding') as encoding`.execute(store);
  for (const { major, encoding } of rows) {
    if (major < OLDEST_POSTGRES)
      throw new Error(`it is PostgreSQL ${major}, and ${OLDEST_POSTGRES} or later is needed.`);
    if (encoding !== 'UTF8') throw new Error(`its encoding is ${encoding}. Create it with encoding UTF8.`);
  }
}

/**
 * Call this in a transaction. Kysely's migrator would open its own, and make its tables before it
 * takes a lock; here a move is one transaction with its migrations, and a refusal leaves nothing.
 */
export async function applyMigrations(transaction: Store, names: readonly string[]): Promise<void> {
  if (isPostgres(transaction)) {
    await requireSuitablePostgres(transaction);
    // Replicas that start together take turns. In SQLite the transaction itself sees to that.
    await sql`select pg_advisory_xact_lock(hashtext('offsetscope migrations'))`.execute(transaction);
  }
  const applied = await appliedMigrations(transaction);
  await transaction.schema
    .createTable('kysely_migration')
    .ifNotExists()
    .addColumn('name', 'varchar(255)', (column) => column.notNull().primaryKey())
    .addColumn('timestamp', 'varchar(255)', (column) => column.notNull())
    .execute();
  for (const name of names.filter((wanted) => !applied.includes(wanted)).sort()) {
    await MIGRATIONS[name]?.up(transaction as Kysely<unknown>);
    await transaction
      .withTables<Tables>()
      .insertInto('kysely_migration')
      .values({ name, timestamp: isoTime(Date.now()) })
      .execute();
  }
}

export async function migrate(store: Store): Promise<void> {
  if ((await appliedMigrations(store)).length === ALL_MIGRATIONS.length) return;
  await store.transaction().execute((transaction) => applyMigrations(transaction, ALL_MIGRATIONS));
}
