import { Failure } from '@/lib/errors';

/**
 * One page of a list. A new scan may land between pages, so the cursor names the last item given
 * and goes on after it; its place in the list serves only if that item has gone.
 */
export function pageOf<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  { limit, cursor, offset }: { limit: number; cursor?: string; offset: number },
): { page: Item[]; next: string | null } {
  const start = cursor ? startAfter(items, keyOf, cursor) : offset;
  const page = items.slice(start, start + limit);
  const last = start + limit < items.length ? page.at(-1) : undefined;
  const next =
    last === undefined ? null : Buffer.from(`${start + limit - 1}:${keyOf(last)}`).toString('base64url');
  return { page, next };
}

function startAfter<Item>(items: readonly Item[], keyOf: (item: Item) => string, cursor: string): number {
  const [, place, key] = /^(\d{1,9}):(.*)$/s.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (place === undefined)
    throw new Failure('bad-input', 'bad-cursor', 'The cursor is damaged. Start again without it.');
  const found = items.findIndex((item) => keyOf(item) === key);
  return found >= 0 ? found + 1 : Number(place);
}
