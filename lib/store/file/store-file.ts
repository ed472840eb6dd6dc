import { renameSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import Database from 'better-sqlite3';
import { messageOf } from '@/lib/errors';
import { HOUR_MS, MINUTE_MS } from '@/lib/text/time';
import { counted, formatCount, listed } from '@/lib/text/words';
import { StoreFailure } from '../failure';
import type { StoreMonitor } from '../trouble';
import {
  configure,
  damageFailure,
  isBusy,
  isDamageError,
  isSchemaError,
  PATIENCE_MS,
  type Keeper,
} from '../sqlite';
import { isReplaceable, tableInWords } from '../tables';
import type { DamageNote } from './damage-note';
import { findDamage } from './find-damage';
import { FileIdentity } from './identity';
import { copyOwnerAndMode, moveAside, pathBeside, withDraft } from './replace';
import { unlessDamaged } from './schema';
import { salvage, type TableLoss } from './salvage';

/** How long until the next rebuild. Each that succeeds leaves a copy, and a failing disk must not fill with them. */
const PAUSE_MS = { inUse: 2_000, failed: 5 * MINUTE_MS, rebuilt: HOUR_MS };

function lossInWords({ table, kept, had }: TableLoss): string {
  if (kept === 0) return `all of ${tableInWords(table)}`;
  const rows = had === null ? 'some rows' : `${formatCount(had - kept)} of ${counted(had, 'row')}`;
  return `${rows} of ${tableInWords(table)}`;
}

/** The audit first, since a long list is cut short. */
function lossesInWords(losses: readonly TableLoss[]): string {
  const ordered = losses.toSorted(
    (a, b) => Number(b.table === 'plan_attempts') - Number(a.table === 'plan_attempts'),
  );
  return listed(ordered.map(lossInWords), 5);
}

/** Looks after the store's file: refuses writes that would not reach it, and rebuilds it when it is damaged. */
export class StoreFile implements Keeper {
  database: Database.Database;
  #identity: FileIdentity | null = null;
  /** `certain` is false for a missing table or column, which may also be a mistake in a statement. */
  #damage: { cause: string; certain: boolean } | null = null;
  #rebuildAfter = 0;
  obstacle: string | null = null;
  #displacement: { change: string; rescued: boolean } | null = null;
  #tending: Promise<boolean> | null = null;

  constructor(
    private readonly file: string,
    private readonly note: DamageNote,
    private readonly monitor: StoreMonitor,
  ) {
    this.database = this.#connect();
  }

  /** Rebuilds the file now if it is damaged, so that a loss is known before anyone looks for it. */
  async examine(): Promise<void> {
    const cause = await findDamage(this.database);
    if (cause) this.#damage = { cause, certain: true };
    await this.tend();
  }

  guardWrite(): void {
    const change = this.#findDisplacement();
    if (!change) return;
    const reason = `${change} while offsetscope had it open. Restore it if need be, then restart offsetscope`;
    throw new StoreFailure('unwritable', reason);
  }

  noteDamage(error: Error): void {
    if (!this.#damage?.certain) this.#damage = { cause: error.message, certain: !isSchemaError(error) };
  }

  async tend(): Promise<boolean> {
    const due = this.#damage !== null && performance.now() >= this.#rebuildAfter;
    if (!due && this.#displacement?.rescued !== false) return false;
    this.#tending = this.#findDisplacement() ? this.#rescue() : this.#tryRebuild();
    return this.#tending;
  }

  async close(): Promise<void> {
    await this.#tending;
    if (this.database.open && this.#findDisplacement()) await this.#rescue();
    this.database.close();
  }

  #connect(): Database.Database {
    const database = new Database(this.file, { fileMustExist: true, timeout: PATIENCE_MS });
    try {
      configure(database);
      // The log's files exist from the first read.
      database.pragma('schema_version');
    } catch (error) {
      if (!isDamageError(error)) {
        database.close();
        throw error;
      }
      this.#damage = { cause: messageOf(error), certain: true };
    }
    this.#identity = new FileIdentity(database);
    return database;
  }

  #findDisplacement(): string | null {
    const change = this.#identity?.change() ?? null;
    this.#displacement = change === null ? null : (this.#displacement ?? { change, rescued: false });
    return change;
  }

  /** The open connection is all that is left of a deleted file, so its rows are saved before the process ends. */
  async #rescue(): Promise<false> {
    const displacement = this.#displacement;
    if (!displacement || displacement.rescued) return false;
    displacement.rescued = true;
    const copy = pathBeside(this.file, 'rescued');
    const outcome = await withDraft(this.file, async (draft) => {
      const losses = (await salvage(this.database, draft)).filter(({ table }) => !isReplaceable(table));
      renameSync(draft, copy);
      for (const path of this.#identity?.strandedLogs() ?? []) rmSync(path, { force: true });
      const lost = losses.length > 0 ? `, without ${lossesInWords(losses)}` : '';
      return `What it held is saved as ${basename(copy)}${lost}.`;
    }).catch((error: unknown) => `What it held, with the audit, could not be saved: ${messageOf(error)}.`);
    this.note.add(`${displacement.change} while offsetscope had it open. ${outcome}`);
    return false;
  }

  async #tryRebuild(): Promise<boolean> {
    const damage = this.#damage;
    if (!damage) return false;
    let pauseMs = PAUSE_MS.rebuilt;
    try {
      if (!damage.certain && (await findDamage(this.database)) === null) {
        // Either the statement was wrong, or someone has put the table back.
        if (this.obstacle) this.monitor.repaired();
        [this.#damage, this.obstacle, pauseMs] = [null, null, 0];
        return false;
      }
      await this.#rebuild(damage.cause);
      this.obstacle = 'It was rebuilt less than an hour ago, so check the disk. A restart rebuilds it again';
      this.monitor.repaired();
      return true;
    } catch (error) {
      pauseMs = isBusy(error) ? PAUSE_MS.inUse : PAUSE_MS.failed;
      this.obstacle = isBusy(error)
        ? 'It is rebuilt once no other process has it open'
        : `It could not be rebuilt: ${messageOf(error)}`;
      this.monitor.failed(damageFailure(damage.cause, this.obstacle));
      return false;
    } finally {
      this.#rebuildAfter = performance.now() + pauseMs;
    }
  }

  async #rebuild(cause: string): Promise<void> {
    const { database: damaged, file } = this;
    try {
      // In this mode a write lock is granted only while no other process has the file open, and is kept.
      damaged.pragma('busy_timeout = 0');
      damaged.pragma('locking_mode = exclusive');
      unlessDamaged(() => damaged.exec('begin immediate; rollback'));
      await withDraft(file, async (draft) => {
        const losses = (await salvage(damaged, draft)).filter(({ table }) => !isReplaceable(table));
        copyOwnerAndMode(file, draft);
        const aside = pathBeside(file, 'damaged');
        const lost = losses.length > 0 ? `Lost: ${lossesInWords(losses)}` : 'Nothing irreplaceable was lost';
        // First, so that a crash cannot leave the loss without its note.
        this.note.add(
          `${basename(file)} was damaged (${cause}) and has been rebuilt. ${lost}. The damaged file is kept as ${basename(aside)}.`,
        );
        moveAside(file, aside);
        renameSync(draft, file);
      });
    } catch (error) {
      damaged.pragma('locking_mode = normal');
      // The lock goes with the next read.
      unlessDamaged(() => damaged.pragma('schema_version'));
      throw error;
    }
    damaged.close();
    this.#damage = null;
    this.database = this.#connect();
  }
}
