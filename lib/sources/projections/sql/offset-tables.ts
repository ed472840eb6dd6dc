import { sql, type RawBuilder } from 'kysely';
import { groupBy } from '@/lib/collections';
import type { ProjectionStoreConfig } from '@/lib/config/projections';
import type { OffsetRow } from '../as-group';
import type { ProjectionKey } from '../state';
import type { Row } from './drivers';
import { databaseFailure, type Session } from './session';
import { findTables, type Table, type Wanted } from './tables';

/** All that the tables hold under one projection's name. */
export interface Stored {
  rows: OffsetRow[];
  timestamps: ProjectionKey[];
  paused: string[] | null;
}

interface OffsetTables {
  offsets: Table | null;
  management: Table | null;
  timestamps: Table | null;
}

export async function findOffsetTables(
  session: Session,
  { tables }: ProjectionStoreConfig,
): Promise<OffsetTables> {
  const wanted = (key: keyof typeof tables, name: string): Wanted => ({
    setting: `tables.${key}`,
    configured: tables[key],
    usual: [`akka_${name}`, `pekko_${name}`, name],
  });
  const [offsets = null, management = null, timestamps = null] = await findTables(session, [
    wanted('offsets', 'projection_offset_store'),
    wanted('management', 'projection_management'),
    wanted('timestampOffsets', 'projection_timestamp_offset_store'),
  ]);
  if (offsets || timestamps) return { offsets, management, timestamps };
  throw databaseFailure(
    'not-found',
    'The database has no offset table, such as akka_projection_offset_store, that this user may read. Check the schema, or name the table as tables.offsets.',
  );
}

/** Akka's release candidates called it OFFSET. */
export function offsetColumn(table: Table): RawBuilder<unknown> {
  return table.column(table.has('offset') ? 'offset' : 'current_offset');
}

/** Null for no time, and for a number that cannot be one. */
export function instantOf(epochMs: unknown): string | null {
  const time = new Date(Number(epochMs ?? NaN));
  return time.getTime() > 0 && time.getUTCFullYear() <= 9999 ? time.toISOString() : null;
}

function epochMs({ dialect }: Session, time: RawBuilder<unknown>): RawBuilder<unknown> {
  if (dialect === 'postgres') return sql`extract(epoch from ${time}) * 1000`;
  return dialect === 'mysql' ? sql`unix_timestamp(${time}) * 1000` : sql`unixepoch(${time}, 'subsec') * 1000`;
}

/** A function that gives what is stored under any name, and the names that have an offset. */
export async function readOffsetTables(
  session: Session,
  config: ProjectionStoreConfig,
): Promise<{ names: string[]; storedOf(name: string): Stored }> {
  const { offsets, management, timestamps } = await findOffsetTables(session, config);
  const byName = async (
    table: Table | null,
    rest: (table: Table) => RawBuilder<unknown>,
  ): Promise<Map<string, Row[]>> => {
    if (!table) return new Map();
    const { rows } = await session.run(
      sql`select ${table.column('projection_name')} as name, ${table.column('projection_key')} as k ${rest(table)}`,
    );
    return groupBy(rows, ({ name }) => String(name));
  };
  const plain = await byName(
    offsets,
    (table) => sql`, ${offsetColumn(table)} as value, ${table.column('manifest')} as manifest,
      ${table.column('mergeable')} as mergeable, ${table.column('last_updated')} as updated from ${table.id}`,
  );
  const paused = await byName(management, (table) => sql`from ${table.id} where ${table.column('paused')}`);
  const timed = await byName(
    timestamps,
    (table) => sql`, ${epochMs(session, sql`max(${table.column('timestamp_offset')})`)} as value,
      ${epochMs(session, sql`max(${table.column('timestamp_consumed')})`)} as updated from ${table.id} group by 1, 2`,
  );

  return {
    names: [...plain.keys(), ...timed.keys()],
    storedOf: (name) => ({
      rows: (plain.get(name) ?? []).map((row) => ({
        key: String(row.k),
        offset: String(row.value),
        manifest: String(row.manifest),
        mergeable: Boolean(row.mergeable),
        lastUpdated: /^-?\d+$/.test(String(row.updated)) ? BigInt(String(row.updated)) : 0n,
      })),
      timestamps: (timed.get(name) ?? []).map((row) => ({
        key: String(row.k),
        stored: instantOf(row.value),
        manifest: null,
        savedAt: instantOf(row.updated),
        backlog: null,
      })),
      paused: management && (paused.get(name) ?? []).map(({ k }) => String(k)).sort(),
    }),
  };
}
