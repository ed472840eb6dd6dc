import type { Clocks } from '@/lib/monitor/clocks/clocks';
import type { Totals } from '@/lib/model/position';
import { sumKnown } from '@/lib/model/values';
import { tagsOf, type ProjectionState, type Tag } from './state';

export function waitingOn(tags: readonly Tag[]): bigint | null {
  return sumKnown(tags.map(({ backlog }) => backlog.waiting));
}

/** Null when nothing waits, or the journal keeps no times. The writer's clock may be ahead of ours. */
export function waitedMs({ backlog: { oldestAt } }: Tag, now: number): number | null {
  return oldestAt === null ? null : Math.max(now - Date.parse(oldestAt), 0);
}

function oldestMs(tags: readonly Tag[], now: number): number | null {
  const ages = tags.map((tag) => (tag.backlog.waiting === 0n ? 0 : waitedMs(tag, now)));
  if (ages.length === 0 || ages.includes(null)) return null;
  return ages.reduce<number>((most, age) => Math.max(most, age ?? 0), 0);
}

/** As with partitions, what waits on a tag without an offset is told apart from lag. */
export function journalTotals(projection: ProjectionState, now: number): Totals & { clocks: Clocks } {
  const tags = tagsOf(projection);
  const started = tags.filter(({ stored }) => stored !== null);
  const ms = oldestMs(started, now);
  return {
    lag: waitingOn(started),
    lost: null,
    uncommitted: waitingOn(tags.filter(({ stored }) => stored === null)),
    partial: tags.some(({ backlog }) => backlog.waiting === null || backlog.capped),
    clocks: {
      oldestUnread: ms === null ? null : { ms, minMs: ms, maxMs: ms },
      catchUp: { status: 'unknown', ms: null, readPerSecond: null, writtenPerSecond: null },
      loss: { status: 'none', reason: 'A journal has no retention.' },
      expiry: { status: 'none', reason: 'Offsets in SQL do not expire.' },
      emptySince: null,
    },
  };
}
