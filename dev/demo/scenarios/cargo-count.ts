import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Scenario } from './scenario';

const NAME = 'cargo-count';
const TAGS = ['cargo-0', 'cargo-1', 'cargo-2', 'cargo-3'];
const [BEHIND, WITHOUT_OFFSET] = ['cargo-2', 'cargo-3'];
const PAST_EVENTS = 12_000;
const EVENT_EVERY_MS = 600;
/** The tag that is behind stopped this far into the past events: 40 minutes ago, with 1,000 of its own left. */
const STOPPED_AT = 8_000;

const TABLES = `
  create table event_journal (ordering integer primary key, deleted boolean not null, write_timestamp bigint);
  create table event_tag (event_id bigint, tag text, primary key (tag, event_id));
  create table akka_projection_management (projection_name text, projection_key text, paused boolean, last_updated bigint);
  create table akka_projection_offset_store (
    projection_name text, projection_key text, current_offset text, manifest text, mergeable boolean,
    last_updated bigint, primary key (projection_name, projection_key)
  )`;

/** Stands in for the application: it writes events, and keeps up with them on all but two tags. */
function runApplication(file: string): void {
  const database = new Database(file);
  database.pragma('journal_mode = WAL');
  database.exec(TABLES);
  const addEvent = database.prepare('insert into event_journal values (?, false, ?)');
  const addTag = database.prepare('insert into event_tag values (?, ?)');
  const save = database.prepare(
    "replace into akka_projection_offset_store values (?, ?, ?, 'SEQ', false, ?)",
  );
  let ordering = 0;
  const write = database.transaction((time: number) => {
    ordering += 1;
    const tag = TAGS[ordering % TAGS.length];
    addEvent.run(ordering, time);
    addTag.run(ordering, tag);
    const stopped = tag === WITHOUT_OFFSET || (tag === BEHIND && ordering > STOPPED_AT);
    if (!stopped) save.run(NAME, tag, String(ordering), time);
  });
  const now = Date.now();
  database.transaction(() => {
    for (let left = PAST_EVENTS; left > 0; left--) write(now - left * EVENT_EVERY_MS);
  })();
  setInterval(() => write(Date.now()), EVENT_EVERY_MS);
}

/** An Akka projection that counts cargo, with its journal and its offsets in SQLite. */
export const cargoCount: Scenario = {
  profiles: [{ groups: `projection:shipping/${NAME}`, owner: 'logistics' }],
  projectionStore(folder) {
    runApplication(join(folder, 'shipping.db'));
    return { name: 'shipping', url: 'sqlite:shipping.db', projections: [{ name: NAME, tags: TAGS }] };
  },
};
