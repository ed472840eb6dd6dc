import { statSync, type BigIntStats } from 'node:fs';
import { basename } from 'node:path';
import type Database from 'better-sqlite3';

/** The endings of the files that make up a SQLite database while it is open. */
const FILE_ENDINGS = ['', '-wal', '-shm'];

function statOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function isSameFile(one: BigIntStats | undefined, other: BigIntStats | undefined): boolean {
  return one !== undefined && one.ino === other?.ino && one.dev === other.dev;
}

/** SQLite goes on writing to a file that was deleted or replaced, and nobody will ever read that. */
export class FileIdentity {
  readonly #known: Map<string, BigIntStats | undefined>;

  constructor(private readonly database: Database.Database) {
    const paths = FILE_ENDINGS.map((ending) => database.name + ending);
    this.#known = new Map(paths.map((path) => [path, statOf(path)]));
  }

  /** Such as `offsetscope.db was deleted`. Null while the open files are those in the folder. */
  change(): string | null {
    for (const [path, before] of this.#known) {
      const now = statOf(path);
      if (before && !now) return `${basename(path)} was deleted`;
      if (before && !isSameFile(before, now)) return `${basename(path)} was replaced`;
      if (before && now && path === this.database.name && now.size < before.size && !this.#fills(now))
        return `${basename(path)} was overwritten or cut short`;
      this.#known.set(path, now);
    }
    return null;
  }

  /** Our log's files, where the database itself is gone. SQLite would apply them to whatever has its name. */
  strandedLogs(): string[] {
    const ours = [...this.#known].filter(([path, before]) => isSameFile(before, statOf(path)));
    const paths = ours.map(([path]) => path);
    return paths.includes(this.database.name) ? [] : paths;
  }

  /** After a VACUUM the file is shorter too, but still has all its pages. */
  #fills({ size }: BigIntStats): boolean {
    try {
      const number = (name: string): number => Number(this.database.pragma(name, { simple: true }));
      return size > 0n && size >= number('page_count') * number('page_size');
    } catch {
      return false;
    }
  }
}
