import type Database from 'better-sqlite3';
import { isReplaceable } from '../tables';
import { columnsOf, dataTablesOf, emptyStore, hasValidJson, migrationsOf } from './schema';
import { quoted, unlessDamaged, type Column } from './schema';

function isSound(database: Database.Database, table: string, columns: readonly Column[]): boolean {
  const garbage = `select 1 from ${quoted(table)} where not (${hasValidJson(table, columns)})`;
  const check = (): boolean =>
    database.pragma(`integrity_check(${quoted(table)})`, { simple: true }) === 'ok' &&
    database.prepare(garbage).get() === undefined;
  return unlessDamaged(check) ?? false;
}

/**
 * Looks for missing tables and columns, and reads every row that cannot be replaced. History is too large
 * for that, so its damage is found when it is read. Gives the first fault, or null.
 */
export async function findDamage(database: Database.Database): Promise<string | null> {
  // One view of the file, since another process may be migrating it.
  database.exec('begin');
  let model: Database.Database | undefined;
  try {
    const migrations = migrationsOf(database);
    if (!migrations) return 'its list of migrations cannot be read';
    model = await emptyStore(':memory:', migrations);
    for (const table of dataTablesOf(model)) {
      const columns = columnsOf(database, table);
      if (columns.length === 0) return `the table ${table} is missing`;
      const missing = columnsOf(model, table).find(({ name }) => !columns.some((had) => had.name === name));
      if (missing) return `the column ${table}.${missing.name} is missing`;
      if (isReplaceable(table) || table.startsWith('history_')) continue;
      if (!isSound(database, table, columns)) return `the table ${table} cannot be read in full`;
    }
    return null;
  } finally {
    model?.close();
    if (database.inTransaction) database.exec('rollback');
  }
}
