import { sql, type RawBuilder } from 'kysely';
import type { ProjectionStoreConfig } from '@/lib/config/projections';
import type { OffsetRow } from '../as-group';
import { findOffsetTables, offsetColumn } from './offset-tables';
import { databaseFailure, inSession, problemOf } from './session';
import type { Table } from './tables';

/** One row's change. `before` is the row as it was read, or undefined if there was none. */
export interface Swap {
  key: string;
  before: OffsetRow | undefined;
  /** Null deletes the row. */
  after: Pick<OffsetRow, 'offset' | 'manifest' | 'mergeable'> | null;
}

export type SwapOutcome = 'written' | 'unknown' | { refused: string };

/** Each statement must change exactly one row. The primary key refuses an insert over a row that has appeared. */
function statementFor(table: Table, name: string, { key, before, after }: Swap): RawBuilder<unknown> | null {
  const [offset, updated, now] = [offsetColumn(table), table.column('last_updated'), sql.lit(Date.now())];
  const [nameColumn, keyColumn] = [table.column('projection_name'), table.column('projection_key')];
  if (!before) {
    const columns = sql.join([
      nameColumn,
      keyColumn,
      offset,
      table.column('manifest'),
      table.column('mergeable'),
      updated,
    ]);
    return (
      after &&
      sql`insert into ${table.id} (${columns})
      values (${name}, ${key}, ${after.offset}, ${after.manifest}, ${sql.lit(after.mergeable)}, ${now})`
    );
  }
  const unchanged = sql`${nameColumn} = ${name} and ${keyColumn} = ${key}
    and ${offset} = ${before.offset} and ${updated} = ${sql.lit(before.lastUpdated)}`;
  return after
    ? sql`update ${table.id} set ${offset} = ${after.offset}, ${updated} = ${now} where ${unchanged}`
    : sql`delete from ${table.id} where ${unchanged}`;
}

/** Compare-and-swap in one transaction: every row changes, or none does. Disconnecting rolls back. */
export async function swapRows(
  config: ProjectionStoreConfig,
  name: string,
  swaps: readonly Swap[],
  beforeCommit?: () => Promise<void>,
): Promise<SwapOutcome> {
  let committing = false;
  try {
    return await inSession(config.database, config.timeout, async (session): Promise<SwapOutcome> => {
      const { offsets } = await findOffsetTables(session, config);
      if (!offsets) throw databaseFailure('not-found', 'The database has no plain offset table.');
      // On PostgreSQL the session is one transaction already.
      if (session.dialect !== 'postgres') {
        await session.run(session.dialect === 'sqlite' ? sql`begin immediate` : sql`begin`);
      }
      for (const swap of swaps) {
        const statement = statementFor(offsets, name, swap);
        if (statement && (await session.run(statement)).changed !== 1) {
          await session.run(sql`rollback`);
          return {
            refused: `The row ${swap.key} has changed since it was read, so the projection is running.`,
          };
        }
      }
      await beforeCommit?.();
      committing = true;
      await session.run(sql`commit`);
      return 'written';
    });
  } catch (error) {
    const { message } = problemOf(error);
    return committing ? 'unknown' : { refused: message };
  }
}
