import type { History } from './history';
import { batches } from '@/lib/collections';

export interface Span {
  from: number;
  to: number;
}

/** A scan whose sample is kept. Blocks may hold more, but only these are ever read. */
export interface Scan {
  /** When it ended, so that nothing in the sample is later than its time. */
  at: number;
  beganAt: number;
  /** Groups may be missing from it. */
  partial: boolean;
}

/** Adds the scan, and extends to it the unbroken watch that began at `watchedFrom`. */
export async function insertScan({ db, cluster }: History, scan: Scan, watchedFrom: number): Promise<void> {
  await db
    .insertInto('history_scans')
    .values({ cluster, at: scan.at, began_at: scan.beganAt, partial: Number(scan.partial) })
    .execute();
  // A repair may have cut a gap into the watch. Then its last part is the one that goes on.
  const lastPart = db
    .selectFrom('history_watches')
    .select(({ fn, val }) => fn.coalesce(fn.max('first_at'), val(watchedFrom)).as('first_at'))
    .where('cluster', '=', cluster)
    .where('first_at', '>=', watchedFrom)
    .where('first_at', '<=', scan.at);
  await db
    .insertInto('history_watches')
    .values({ cluster, first_at: lastPart, last_at: scan.at })
    .onConflict((conflict) => conflict.columns(['cluster', 'first_at']).doUpdateSet({ last_at: scan.at }))
    .execute();
}

export const ALL_TIME: Span = { from: 0, to: Number.MAX_SAFE_INTEGER };

/** The same times, in bounds that PostgreSQL takes as whole numbers. */
export function wholeSpan({ from, to }: Span): Span {
  const bounded = (time: number): number => Math.min(Math.max(time, -ALL_TIME.to), ALL_TIME.to);
  return { from: bounded(Math.ceil(from)), to: bounded(Math.floor(to)) };
}

/** Oldest first; with `newest`, only that many from the end. */
export async function selectScans({ db, cluster }: History, span: Span, newest?: number): Promise<Scan[]> {
  const { from, to } = wholeSpan(span);
  const query = db
    .selectFrom('history_scans')
    .selectAll()
    .where('cluster', '=', cluster)
    .where('at', '>=', from)
    .where('at', '<=', to)
    .orderBy('at', 'desc');
  const rows = await (newest ? query.limit(newest) : query).execute();
  return rows.reverse().map((row) => ({ at: row.at, beganAt: row.began_at, partial: row.partial === 1 }));
}

/** For scans whose samples are damaged: a group that they lack is then unknown, and not absent. */
export async function markPartial({ db, cluster }: History, { from, to }: Span): Promise<void> {
  await db
    .updateTable('history_scans')
    .set({ partial: 1 })
    .where('cluster', '=', cluster)
    .where('at', '>=', from)
    .where('at', '<=', to)
    .execute();
}

export async function deleteScans({ db, cluster }: History, times: readonly number[]): Promise<void> {
  for (const batch of batches(times, 5_000)) {
    await db.deleteFrom('history_scans').where('cluster', '=', cluster).where('at', 'in', batch).execute();
  }
}

/** The periods in which every scan was recorded, oldest first. */
export function selectWatches({ db, cluster }: History): Promise<Span[]> {
  return db
    .selectFrom('history_watches')
    .select(['first_at as from', 'last_at as to'])
    .where('cluster', '=', cluster)
    .orderBy('first_at')
    .execute();
}
