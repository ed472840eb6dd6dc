import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sql } from 'kysely';
import { isPostgres } from './postgres-dialect';
import type { Store } from './store';

/**
 * Tells a database that has been running all along from a restored copy of it. A seal is kept in the database
 * and depends on something outside it, so it holds across a restart of ours, and not in any copy.
 */
export interface Seals {
  make(id: string): Promise<string>;
  holds(id: string, seal: string): Promise<boolean>;
  remove(id: string): Promise<void>;
}

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

/**
 * A file for each seal. A copy of a file has another time of change, which nobody can set. A snapshot of the
 * whole volume keeps that, and cannot be told from a reboot, so a reboot breaks the seals too.
 */
function fileSeals(folder: string): Seals {
  const boot = existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8').trim() : '';
  const current = async (id: string): Promise<string> => {
    const { ino, ctimeNs } = await stat(join(folder, id), { bigint: true });
    return `${boot} ${ino} ${ctimeNs}`;
  };
  return {
    async make(id) {
      await mkdir(folder, { recursive: true });
      await writeFile(join(folder, id), '');
      return current(id);
    },
    holds: async (id, seal) => (await current(id).catch(() => null)) === seal,
    remove: (id) => rm(join(folder, id), { force: true }),
  };
}

/** A dump is restored into new files, and a base backup, or a standby, runs in another server. */
function postgresSeals(store: Store): Seals {
  const current = async (): Promise<string> => {
    const { rows } = await sql<{ seal: string }>`
      select concat_ws(' ', extract(epoch from pg_postmaster_start_time()), pg_relation_filepath('plans')) as seal`.execute(
      store,
    );
    return rows[0]?.seal ?? '';
  };
  return {
    make: current,
    holds: async (_, seal) => (await current()) === seal,
    remove: async () => undefined,
  };
}

export function sealsOf(store: Store, dataDir: string): Seals {
  return isPostgres(store) ? postgresSeals(store) : fileSeals(join(dataDir, 'armed'));
}
