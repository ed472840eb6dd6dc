import Database from 'better-sqlite3';
import { isDamage } from '../failure';
import { ALL_MIGRATIONS, applyMigrations, knownMigrations } from '../migrate';
import { isDamageError, storeOn } from '../sqlite';
import { factsOf } from '../tables';

export interface Column {
  name: string;
  type: string;
}

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export function unlessDamaged<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (isDamageError(error) || isDamage(error)) return null;
    throw error;
  }
}

export function dataTablesOf(database: Database.Database): string[] {
  const query = "select name from sqlite_master where type = 'table' order by rowid";
  const names = database.prepare<[], string>(query).pluck().all();
  return names.filter((name) => !/^(kysely|sqlite)_/.test(name));
}

/** None for a table that is missing. */
export function columnsOf(database: Database.Database, table: string): Column[] {
  const query = 'select name, type from pragma_table_info(?)';
  return unlessDamaged(() => database.prepare<[string], Column>(query).all(table)) ?? [];
}

/** Null where the list is lost. Throws if a newer version wrote it. */
export function migrationsOf(database: Database.Database): string[] | null {
  const read = (): unknown[] => database.prepare('select name from kysely_migration').pluck().all();
  const names = unlessDamaged(read)?.map(String);
  if (!names?.length) return null;
  return unlessDamaged(() => knownMigrations(names, '--data-dir'));
}

export async function emptyStore(path: string, migrations = ALL_MIGRATIONS): Promise<Database.Database> {
  const database = new Database(path);
  try {
    await storeOn({ database })
      .transaction()
      .execute((transaction) => applyMigrations(transaction, migrations));
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** In SQL: whether a row's JSON is JSON. */
export function hasValidJson(table: string, columns: readonly Column[]): string {
  const checks = columns
    .filter(({ name }) => factsOf(table).json?.includes(name))
    .map(({ name }) => `(${quoted(name)} is null or json_valid(${quoted(name)}))`);
  return checks.join(' and ') || '1';
}
