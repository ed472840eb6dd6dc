import type { TopicPartition } from '@/lib/model/snapshot';
import { selectScans, type Scan } from './tables/scans';
import type { History } from './tables/history';
import { compare } from '@/lib/text/words';
import { readOneSeries, readSeries } from './read';
import { cellOf, MEMBERS, NONE, OWN_LANE, TOTALS, UNKNOWN, type Series } from './series';

export interface SeenCommit extends TopicPartition {
  offset: bigint;
}

/** A group's commits as one scan saw them. A partition in neither list had no commit. */
export interface SeenCommits {
  sampledAt: number;
  commits: SeenCommit[];
  /** Partitions whose commit could not be read. */
  unknown: TopicPartition[];
}

export function presenceAt(
  series: Series,
  scan: Scan,
  sample: number,
  membersColumn: number = MEMBERS,
): 'seen' | 'absent' | 'unreadable' {
  const members = cellOf(series, OWN_LANE, membersColumn, sample);
  if (members === NONE) return scan.partial ? 'unreadable' : 'absent';
  return members === UNKNOWN ? 'unreadable' : 'seen';
}

/** In the order of topic and partition. */
export function commitsIn(series: Series, scan: Scan, sample: number): SeenCommits {
  const cells = [...series]
    .filter(([topic]) => topic !== OWN_LANE)
    .flatMap(([topic, lane]) =>
      [...lane].map(([partition, column]) => ({ topic, partition, offset: column[sample] ?? NONE })),
    )
    .sort((a, b) => compare(a.topic, b.topic) || a.partition - b.partition);
  return {
    sampledAt: scan.at,
    commits: cells.filter(({ offset }) => offset >= 0n),
    unknown: cells.filter(({ offset }) => offset === UNKNOWN).map(({ offset, ...partition }) => partition),
  };
}

/** The last sample in which the group could be read, if it existed then. */
export async function lastReadCommits(
  history: History,
  group: string,
  before: number,
): Promise<SeenCommits | null> {
  // It is nearly always the very last scan, so that is tried by itself.
  for (let to = before, count = 1; ; count = 100) {
    const scans = await selectScans(history, { from: 0, to }, count);
    if (!scans[0]) return null;
    const series = await readOneSeries(history, 'commits', group, scans);
    for (const [sample, scan] of [...scans.entries()].reverse()) {
      const presence = presenceAt(series, scan, sample);
      if (presence === 'seen') return commitsIn(series, scan, sample);
      if (presence === 'absent') return null;
    }
    to = scans[0].at - 1;
  }
}

/**
 * The time of `lastReadCommits` for many groups. `seenAt` says when a scan is known to have read each. That is nearly
 * always history's last scan, so only the others are looked up, and in the totals, which are small.
 */
export async function lastSampleTimes(
  history: History,
  seenAt: ReadonlyMap<string, number | null>,
  before: number,
): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  let scans = await selectScans(history, { from: 0, to: before }, 1);
  const open = new Set<string>();
  for (const [group, at] of seenAt) {
    if (scans[0]?.beganAt === at) times.set(group, scans[0].at);
    else open.add(group);
  }
  while (scans[0] && open.size > 0) {
    const totals = await readSeries(history, 'totals', open, scans, (_, column) => column === TOTALS.members);
    for (const [group, series] of totals) {
      const presences = scans.map((scan, sample) => presenceAt(series, scan, sample, TOTALS.members));
      const last = presences.findLastIndex((presence) => presence !== 'unreadable');
      if (last >= 0) open.delete(group);
      if (presences[last] === 'seen') times.set(group, (scans[last] as Scan).at);
    }
    scans = await selectScans(history, { from: 0, to: scans[0].at - 1 }, 100);
  }
  return times;
}
