import type { Totals } from './position';
import { sumKnown } from './values';

/**
 * A position in something that is not a Kafka partition, such as a tag of a SQL journal. It has no log start or
 * end to subtract from, so the source counts what waits.
 */
export interface CountedPosition {
  key: string;
  /** As the source keeps it. Null when nothing is stored, so that it reads from the beginning. */
  stored: string | null;
  backlog: {
    /** Null when it could not be counted. */
    waiting: bigint | null;
    /** The count stopped at a limit, so at least that many wait. */
    capped: boolean;
    /** When the oldest that waits was written. */
    oldestAt: string | null;
  };
}

export function waitingOn(positions: readonly CountedPosition[]): bigint | null {
  return sumKnown(positions.map(({ backlog }) => backlog.waiting));
}

/** Null when nothing waits, or the source keeps no times. The writer's clock may be ahead of ours. */
export function waitedMs({ backlog: { oldestAt } }: CountedPosition, now: number): number | null {
  return oldestAt === null ? null : Math.max(now - Date.parse(oldestAt), 0);
}

/** Over the positions that are stored. Null unless it is known for each of them. */
export function longestWaitMs(positions: readonly CountedPosition[], now: number): number | null {
  const ages = positions
    .filter(({ stored }) => stored !== null)
    .map((position) => (position.backlog.waiting === 0n ? 0 : waitedMs(position, now)));
  if (ages.length === 0 || ages.includes(null)) return null;
  return ages.reduce<number>((most, age) => Math.max(most, age ?? 0), 0);
}

/** As with partitions, what waits where nothing is stored is told apart from lag. */
export function countedTotals(positions: readonly CountedPosition[]): Totals {
  return {
    lag: waitingOn(positions.filter(({ stored }) => stored !== null)),
    lost: null,
    uncommitted: waitingOn(positions.filter(({ stored }) => stored === null)),
    partial: positions.some(({ backlog }) => backlog.waiting === null || backlog.capped),
  };
}
