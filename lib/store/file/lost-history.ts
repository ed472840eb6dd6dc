import type Database from 'better-sqlite3';

/** Rows between these two rowids are lost. */
export interface Hole {
  after: number;
  before: number;
}

/** Makes the time of the lost scans a gap. Rowids follow time, since scans are only appended. */
function cutWatches(database: Database.Database, hole: Hole): void {
  const gap = database
    .prepare(
      `select coalesce((select max(at) from history_scans where rowid <= :after), 0) as start,
        coalesce((select min(at) from history_scans where rowid >= :before), :now) as end`,
    )
    .get({ ...hole, now: Date.now() });
  const statements = [
    `insert or ignore into history_watches select cluster, :end, max(max(last_at), :end) from history_watches
      where first_at < :end and last_at > :start group by cluster`,
    'update history_watches set last_at = :start where first_at <= :start and last_at > :start',
    'delete from history_watches where first_at > :start and first_at < :end',
  ];
  for (const statement of statements) database.prepare(statement).run(gap);
}

/** Lost history must read as unknown, and not as a group that was absent or that stood still. */
export function markLostHistory(database: Database.Database, holes: ReadonlyMap<string, Hole[]>): void {
  if (holes.has('history_blocks')) database.exec('update history_scans set partial = 1');
  for (const hole of holes.get('history_scans') ?? []) cutWatches(database, hole);
  if (!holes.has('history_watches')) return;
  database.exec(`insert or ignore into history_watches select cluster, at, at from history_scans as scan
    where not exists (
      select 1 from history_watches where cluster = scan.cluster and scan.at between first_at and last_at)`);
}
