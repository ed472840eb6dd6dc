import { decodeRows } from '@/lib/store/rows';
import { toJson } from '@/lib/text/escapes';
import { wholeSpan, type Span } from './scans';
import type { History } from './history';
import { batches } from '@/lib/collections';

/** Something that happened to a group. Appending one twice keeps the first. */
export interface GroupEvent {
  group: string;
  /** The scan that showed it. */
  at: number;
  kind: string;
  /** Null when it concerns the whole group. */
  topic: string | null;
  /** A sentence for the operator. */
  message: string;
  /** Kept as JSON, so offsets come back as strings. */
  detail?: unknown;
}

export async function appendEvents({ db, cluster }: History, events: readonly GroupEvent[]): Promise<void> {
  const rows = events.map(({ group, at, kind, topic, message, detail }) => ({
    cluster,
    group_id: group,
    at,
    kind,
    topic: topic ?? '',
    message,
    detail: detail === undefined ? null : toJson(detail),
  }));
  for (const batch of batches(rows)) {
    await db
      .insertInto('history_events')
      .values(batch)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

export interface EventFilter extends Span {
  /** All groups when left out. */
  group?: string;
  kinds?: readonly string[];
  except?: readonly string[];
  /** How many to take from the end. */
  newest: number;
}

/** Oldest first. */
export async function selectEvents({ db, cluster }: History, filter: EventFilter): Promise<GroupEvent[]> {
  const { from, to } = wholeSpan(filter);
  let query = db
    .selectFrom('history_events')
    .select(['group_id as group', 'at', 'kind', 'topic', 'message', 'detail'])
    .where('cluster', '=', cluster)
    .where('at', '>=', from)
    .where('at', '<=', to);
  if (filter.group !== undefined) query = query.where('group_id', '=', filter.group);
  if (filter.kinds) query = query.where('kind', 'in', filter.kinds);
  if (filter.except) query = query.where('kind', 'not in', filter.except);
  const rows = await query
    .orderBy('at', 'desc')
    .orderBy('kind')
    .orderBy('topic')
    .limit(filter.newest)
    .execute();
  return decodeRows(db, 'history_events', rows.reverse(), ({ topic, detail, ...event }) => ({
    ...event,
    topic: topic || null,
    detail: detail === null ? undefined : (JSON.parse(detail) as unknown),
  }));
}

/** Drops the oldest events of these kinds, so that at most `most` are left. */
export async function capEvents(
  { db, cluster }: History,
  kinds: readonly string[],
  most: number,
): Promise<void> {
  const firstTooMany = db
    .selectFrom('history_events')
    .select('at')
    .where('cluster', '=', cluster)
    .where('kind', 'in', kinds)
    .orderBy('at', 'desc')
    .limit(1)
    .offset(most);
  await db
    .deleteFrom('history_events')
    .where('cluster', '=', cluster)
    .where('kind', 'in', kinds)
    .where('at', '<=', firstTooMany)
    .execute();
}
