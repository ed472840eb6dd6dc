import type { GroupPoint } from './schemas';
import { place, UNKNOWN_PLACEMENT, type Placement } from '@/lib/model/position';
import { pace } from '@/lib/pace';
import type { Scan } from './tables/scans';
import { presenceAt } from './commits';
import { known, NONE, OWN_LANE, TOPIC_ID, UNKNOWN, type Column, type Series } from './series';

/** One partition over time. Every column has a cell for each scan. */
export interface PartitionSeries {
  commits: Column;
  starts: Column;
  ends: Column;
  topicIds: Column;
}

/** A series for each partition of these topics. Without a group's series, none has a commit. */
export function partitionSeriesOf(
  logs: ReadonlyMap<string, Series>,
  scans: readonly Scan[],
  group?: Series,
): PartitionSeries[] {
  const nothing = new BigInt64Array(scans.length).fill(NONE);
  const unread = scans.flatMap((scan, i) => (group && presenceAt(group, scan, i) === 'unreadable' ? i : []));
  return [...logs].flatMap(([topic, log]) => {
    const [lane, starts, ends] = [group?.get(topic), log.get('start'), log.get('end')];
    const topicIds = log.get(OWN_LANE)?.get(TOPIC_ID) ?? nothing;
    return [...new Set([...(ends?.keys() ?? []), ...(lane?.keys() ?? [])])].map((partition) => {
      const commits = lane?.get(partition) ?? nothing.slice();
      for (const i of unread) commits[i] = UNKNOWN;
      return {
        commits,
        starts: starts?.get(partition) ?? nothing,
        ends: ends?.get(partition) ?? nothing,
        topicIds,
      };
    });
  });
}

export interface Cells {
  commit: bigint;
  start: bigint;
  end: bigint;
  topicId: bigint;
}

export function cellsAt({ commits, starts, ends, topicIds }: PartitionSeries, i: number): Cells {
  return {
    commit: commits[i] ?? NONE,
    start: starts[i] ?? NONE,
    end: ends[i] ?? NONE,
    topicId: topicIds[i] ?? NONE,
  };
}

/** Null when the partition did not exist. */
export function placementOf({ commit, start, end }: Cells): Placement | null {
  if (commit === UNKNOWN) return UNKNOWN_PLACEMENT;
  if (commit === NONE && end === NONE) return null;
  return place(known(commit), {
    partition: 0,
    leader: null,
    leaderEpoch: null,
    lastStable: null,
    problem: null,
    logStart: known(start),
    end: known(end),
  });
}

export type Backlog = Pick<GroupPoint, 'lag' | 'lost' | 'lagInTime'>;

/** The sum over the partitions at each scan; unknown where any of them is. */
export async function backlogsOf(
  partitions: readonly PartitionSeries[],
  scans: readonly Scan[],
): Promise<Backlog[]> {
  const sums = scans.map(() => ({ lag: 0n, lost: 0n, counted: false, unknown: false, oldest: Infinity }));
  for (const series of partitions) {
    // The first scan that had the oldest unread offset in the log.
    let written = 0;
    for (const [i, sum] of sums.entries()) {
      const cells = cellsAt(series, i);
      const placement = placementOf(cells);
      sum.unknown ||= placement?.position === 'unknown';
      if (!placement || placement.lag === null) continue;
      sum.counted = true;
      sum.lag += placement.lag;
      sum.lost += placement.lost ?? 0n;
      if (placement.lag === 0n) continue;
      const unread = cells.end - placement.lag;
      while (written < i && (series.ends[written] ?? NONE) <= unread) written++;
      while (written > 0 && (series.ends[written - 1] ?? NONE) > unread) written--;
      // It bounds the wait only if the scan before showed the log without that offset.
      sum.oldest = Math.min(sum.oldest, (series.ends[written - 1] ?? NONE) >= 0n ? written : 0);
    }
    await pace();
  }
  return sums.map(({ lag, lost, counted, unknown, oldest }, i) =>
    counted && !unknown
      ? { lag, lost, lagInTime: waitAt(scans, i, oldest) }
      : { lag: null, lost: null, lagInTime: null },
  );
}

function waitAt(scans: readonly Scan[], i: number, written: number): Backlog['lagInTime'] {
  if (written === Infinity) return { atLeastMs: 0, atMostMs: 0 };
  const [now, seen, notYet] = [scans[i], scans[written], scans[written - 1]];
  return now && seen && notYet ? { atLeastMs: now.at - seen.at, atMostMs: now.at - notYet.beganAt } : null;
}
