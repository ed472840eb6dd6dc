import { Failure } from '@/lib/errors';

export interface Paging {
  limit: number;
  cursor?: string;
}

type Place = [at: string, id: string];

interface Listing<Entry> {
  /** The entries that follow a place, newest first. */
  read(after: Place | null, limit: number): Promise<Entry[]>;
  placeOf(entry: Entry): Place;
  /** Null hides it. */
  shown(entry: Entry): Entry | null;
}

const ROWS_WHILE_SEARCHING = 500;

function parseCursor(cursor: string): Place {
  const [, at, id] = /^([\dTZ:.-]{24})_([\w-]+)$/.exec(cursor) ?? [];
  if (at && id) return [at, id];
  throw new Failure('bad-input', 'bad-cursor', 'The cursor is damaged. Start again without it.');
}

/** Reads on past hidden entries, so that a page is full and its cursor tells nothing of them. */
export async function newestFirst<Entry>(
  { limit, cursor }: Paging,
  { read, placeOf, shown }: Listing<Entry>,
): Promise<{ entries: Entry[]; next: string | null }> {
  const visible: Entry[] = [];
  let after = cursor ? parseCursor(cursor) : null;
  for (let size = limit + 1; visible.length <= limit; size = Math.max(size, ROWS_WHILE_SEARCHING)) {
    const batch = await read(after, size);
    visible.push(...batch.flatMap((entry) => shown(entry) ?? []));
    const last = batch[size - 1];
    if (!last) break;
    after = placeOf(last);
  }
  const last = visible.length > limit ? visible[limit - 1] : undefined;
  return { entries: visible.slice(0, limit), next: last ? placeOf(last).join('_') : null };
}
