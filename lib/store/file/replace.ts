import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { isoTime } from '@/lib/text/time';
import { emptyStore } from './schema';

/** Such as `offsetscope.db.damaged-20260304T090000.000Z`. */
export function pathBeside(file: string, label: string): string {
  return `${file}.${label}-${isoTime(Date.now()).replace(/[-:]/g, '')}`;
}

/** Gives `work` a path beside the store, and removes whatever it leaves there. */
export async function withDraft<Result>(
  file: string,
  work: (draft: string) => Promise<Result>,
): Promise<Result> {
  const draft = `${file}.draft-${randomUUID()}`;
  try {
    return await work(draft);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The file appears with all its tables or not at all, so an empty one is always a damaged one. */
export function createStoreFile(file: string): Promise<void> {
  return withDraft(file, async (draft) => {
    const model = await emptyStore(':memory:');
    const bytes = model.serialize();
    model.close();
    writeFileSync(draft, bytes, { mode: 0o644, flush: true });
    try {
      linkSync(draft, file);
    } catch {
      // Another process was first, or this file system has no links.
      if (!existsSync(file)) renameSync(draft, file);
    }
  });
}

/** The log goes with it: it holds the latest rows, and would corrupt the next file of that name. */
export function moveAside(file: string, aside: string): void {
  for (const ending of ['', '-wal']) if (existsSync(file + ending)) renameSync(file + ending, aside + ending);
  rmSync(`${file}-shm`, { force: true });
}

/** A command that root runs must leave a file that the server can write. */
export function copyOwnerAndMode(from: string, to: string): void {
  const { mode, uid, gid } = statSync(from);
  chmodSync(to, mode);
  if (statSync(to).uid !== uid) chownSync(to, uid, gid);
}
