import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDamage } from '../failure';
import { appliedMigrations } from '../migrate';
import type { StoreMonitor } from '../trouble';
import { inspectSqlite, isDamageError, storeOn } from '../sqlite';
import type { Store } from '../store';
import { DamageNote } from './damage-note';
import { createStoreFile, moveAside, pathBeside } from './replace';
import { StoreFile } from './store-file';

/** Tells a store that was deleted from one that was never made. */
const MARKER_NAME = '.store-created';

const STARTED_EMPTY =
  'so a new store was started. The earlier audit, plans, profiles and history are not in it.';

/** SQLite would take an empty file for a new database, and delete its log. */
async function startAfresh(file: string, note: DamageNote, wasMade: boolean): Promise<void> {
  const [name, aside] = [basename(file), pathBeside(file, 'damaged')];
  const isEmpty = statSync(file, { throwIfNoEntry: false })?.size === 0;
  if (isEmpty || wasMade) {
    const kept = existsSync(`${file}-wal`) ? ` Its log is kept as ${basename(aside)}-wal.` : '';
    note.add(`${name} was ${isEmpty ? 'empty' : 'missing'}, ${STARTED_EMPTY}${kept}`);
    moveAside(file, aside);
  }
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await createStoreFile(file);
}

/** Null where there has never been a store, unless `create` is set. Only then is a sound-looking file read through. */
export async function openStoreFile(
  file: string,
  create: boolean,
  monitor: StoreMonitor,
): Promise<Store | null> {
  const [marker, note] = [join(dirname(file), MARKER_NAME), new DamageNote(file)];
  // In this order, since another process may be making both.
  const wasMade = existsSync(marker);
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined && !wasMade && !create) return null;
  if (!size) await startAfresh(file, note, wasMade);

  // Opening it for writing may change its header, which must not happen to a newer version's store.
  const migrations = await inspectSqlite(file, appliedMigrations).catch((error: unknown) => {
    if (isDamage(error) || isDamageError(error)) return [];
    throw error;
  });
  if (create && !wasMade)
    writeFileSync(marker, `While this file exists, a missing ${basename(file)} is reported.\n`);
  monitor.watchForLoss(() => note.trouble());
  const keeper = new StoreFile(file, note, monitor);
  try {
    if (create || migrations.length === 0) await keeper.examine();
    return storeOn(keeper, monitor);
  } catch (error) {
    await keeper.close();
    throw error;
  }
}
