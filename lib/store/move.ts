import { sql } from 'kysely';
import { Failure } from '@/lib/errors';
import { ALL_MIGRATIONS, appliedMigrations, applyMigrations, tableNames } from './migrate';
import { StoreMonitor } from './trouble';
import { postgresStore } from './postgres';
import { inspectSqlite } from './sqlite';
import { openStore, type Store } from './store';

const STATEMENT_TIMEOUT_MS = 300_000;
const BYTES_AT_ONCE = 8 * 1024 * 1024;
const VALUES_AT_ONCE = 10_000;

type AnyTables = Record<string, Record<string, unknown>>;

export interface MovedTable {
  table: string;
  rows: number;
}

async function dataTables(store: Store): Promise<string[]> {
  return (await tableNames(store)).filter((name) => !/^(kysely|sqlite)_/.test(name));
}

async function countRows(store: Store, table: string): Promise<number> {
  const { rows } = await sql<{ count: number }>`select count(*) as count from ${sql.id(table)}`.execute(
    store,
  );
  return rows[0]?.count ?? 0;
}

/** Tables of other programs may share the schema, and are left out. */
async function requireEmpty(target: Store): Promise<void> {
  const model = await openStore('', 'memory');
  const ours = await dataTables(model).finally(() => model.destroy());
  for (const table of (await dataTables(target)).filter((name) => ours.includes(name))) {
    await sql`lock table ${sql.id(table)} in exclusive mode`.execute(target);
    if ((await countRows(target, table)) === 0) continue;
    const message = `The PostgreSQL database has data already, in ${table}. Move into an empty one, before any server uses it.`;
    throw new Failure('refused', 'target-not-empty', message);
  }
}

async function rowsAtOnce(source: Store, table: string): Promise<number> {
  const { rows: columns } = await sql<{ name: string }>`select name from pragma_table_info(${table})`.execute(
    source,
  );
  const lengths = columns.map(({ name }) => sql`coalesce(octet_length(${sql.id(name)}), 0)`);
  const { rows } = await sql<{ widest: number | null }>`
    select max(${sql.join(lengths, sql` + `)}) as widest from ${sql.id(table)}`.execute(source);
  return Math.ceil(Math.min(VALUES_AT_ONCE / columns.length, BYTES_AT_ONCE / (rows[0]?.widest ?? 1)));
}

async function copyTable(source: Store, target: Store, table: string): Promise<MovedTable> {
  const limit = await rowsAtOnce(source, table);
  for (let after = -1; ;) {
    const { rows } = await sql<{ _position: number }>`
      select rowid as _position, * from ${sql.id(table)} where rowid > ${after} order by rowid limit ${limit}`.execute(
      source,
    );
    const last = rows.at(-1);
    if (!last) break;
    const values = rows.map(({ _position, ...row }) => row);
    await target.withTables<AnyTables>().insertInto(table).values(values).execute();
    after = last._position;
  }
  const [had, has] = [await countRows(source, table), await countRows(target, table)];
  if (had !== has) throw new Error(`${table} has ${had} rows, and ${has} arrived.`);
  return { table, rows: has };
}

/** Copies every table in one transaction, and only reads the file. An older store is upgraded on the way. */
export async function moveStore(file: string, databaseUrl: string): Promise<MovedTable[]> {
  const postgres = await postgresStore(databaseUrl, new StoreMonitor(), STATEMENT_TIMEOUT_MS);
  const move = async (source: Store, target: Store): Promise<MovedTable[]> => {
    const applied = await appliedMigrations(source);
    if (applied.length === 0) throw new Error('It is not a store of offsetscope.');
    await applyMigrations(target, applied);
    await requireEmpty(target);
    const moved: MovedTable[] = [];
    for (const table of await dataTables(source)) moved.push(await copyTable(source, target, table));
    await applyMigrations(target, ALL_MIGRATIONS);
    return moved;
  };
  try {
    return await inspectSqlite(file, (source) =>
      postgres.transaction().execute((target) => move(source, target)),
    );
  } finally {
    await postgres.destroy();
  }
}
