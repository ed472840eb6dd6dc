import type { GroupState } from '@/lib/model/snapshot';
import type { Steps } from '@/lib/pace';
import type { GroupMonitorState } from '../clocks/group-state';
import { pastDoubt, type ProbedLog, type ProbedLogs } from '../clocks/probed-log';
import { copyFor, type LogCopy } from './answers';

/** Added to the rank of an offset that the last scan has already shown to be recent. */
const AFTER_THE_OLDER = 2 ** 30;

/** The unread offsets of one partition whose ages we want, the most wanted first. */
export interface UnreadOffsets {
  log: LogCopy;
  offsets: number[];
  /** Each offset's place among those of all partitions. */
  ranks: number[];
}

interface Gathered {
  log: ProbedLog;
  start: number;
  end: number;
  previousEnd: number;
  older: Omit<UnreadOffsets, 'log'>;
  recent: Omit<UnreadOffsets, 'log'>;
  /** Commits below the log start, of which what is known is still kept. */
  passed: number[];
}

type ByTopic = ReadonlyMap<string, readonly (Gathered | undefined)[]>;

function nothingGathered(logs: ProbedLogs): ByTopic {
  const begin = (log: ProbedLog | undefined): Gathered | undefined =>
    log?.seenAt === logs.scannedAt && log.end <= Number.MAX_SAFE_INTEGER
      ? {
          log,
          start: Number(log.logStart),
          end: Number(log.end),
          previousEnd: Number(log.previous?.end ?? Infinity),
          older: { offsets: [], ranks: [] },
          recent: { offsets: [], ranks: [] },
          passed: [],
        }
      : undefined;
  return new Map(Array.from(logs.topics, ([topic, partitions]) => [topic, partitions.map(begin)]));
}

/** Visits the commits that are short of the end of a log that can be probed. */
function visitBehind(
  { commits }: GroupState,
  byTopic: ByTopic,
  visit: (partition: Gathered, committed: number) => void,
): void {
  let topic: string | undefined;
  let partitions: readonly (Gathered | undefined)[] = [];
  for (const commit of commits) {
    if (commit.topic !== topic) partitions = byTopic.get((topic = commit.topic)) ?? [];
    const partition = partitions[commit.partition];
    if (partition && commit.offset < partition.log.end) visit(partition, Number(commit.offset));
  }
}

/** The order in which the probes' budget is spent: a loss that is near, then other trouble, then lag. */
function* worstFirst(
  groups: readonly GroupState[],
  states: ReadonlyMap<string, GroupMonitorState>,
  byTopic: ByTopic,
): Steps<GroupState[]> {
  const ranked: { group: GroupState; rank: number; lag: number }[] = [];
  for (const group of groups) {
    const open = states.get(group.id)?.open ?? [];
    const entry = { group, rank: open.includes('loss-near') ? 0 : open.length > 0 ? 1 : 2, lag: 0 };
    visitBehind(group, byTopic, ({ start, end }, committed) => {
      if (committed < start) entry.rank = 0;
      entry.lag += end - Math.max(committed, start);
    });
    ranked.push(entry);
    yield;
  }
  return ranked.sort((a, b) => a.rank - b.rank || b.lag - a.lag).map(({ group }) => group);
}

/** What one scan's probes should find out. */
export interface ProbePlan {
  /** Worst first. */
  groups: GroupState[];
  unread: UnreadOffsets[];
  /** Copies, which have forgotten what says nothing about the offsets that are wanted of them. */
  logs: ProbedLogs;
}

export function* planProbes(
  watched: readonly GroupState[],
  states: ReadonlyMap<string, GroupMonitorState>,
  logs: ProbedLogs,
  mostRecent: number,
): Steps<ProbePlan> {
  const byTopic = nothingGathered(logs);
  const groups = yield* worstFirst(watched, states, byTopic);

  let [olderCount, recentCount] = [0, 0];
  const want = (partition: Gathered, offset: number, isRecent: boolean): void => {
    const { offsets, ranks } = isRecent ? partition.recent : partition.older;
    offsets.push(offset);
    ranks.push(isRecent ? AFTER_THE_OLDER + recentCount++ : olderCount++);
  };
  const gather = (partition: Gathered, committed: number): void => {
    const offset = Math.max(committed, partition.start);
    if (offset !== committed) partition.passed.push(committed);
    const isRecent = offset >= partition.previousEnd;
    if (offset === partition.end || (isRecent && recentCount >= mostRecent)) return;
    want(partition, offset, isRecent);
    const sure = pastDoubt(partition.log, offset);
    if (sure !== offset && sure < partition.end) want(partition, sure, isRecent);
  };
  for (const group of groups) yield visitBehind(group, byTopic, gather);

  const unread: UnreadOffsets[] = [];
  const topics = new Map(Array.from(logs.topics, ([topic, partitions]) => [topic, [...partitions]]));
  for (const [topic, partitions] of topics) {
    for (const gathered of byTopic.get(topic) ?? []) {
      if (!gathered) continue;
      const { older, recent, passed } = gathered;
      const [offsets, ranks] = [older.offsets, older.ranks];
      for (const offset of recent.offsets) offsets.push(offset);
      for (const rank of recent.ranks) ranks.push(rank);
      const log = copyFor(gathered.log, passed.length > 0 ? offsets.concat(passed) : offsets);
      partitions[log.partition] = log;
      if (offsets.length > 0) unread.push({ log, offsets, ranks });
      yield;
    }
  }
  unread.sort((a, b) => (a.ranks[0] ?? 0) - (b.ranks[0] ?? 0));
  return { groups, unread, logs: { scannedAt: logs.scannedAt, topics } };
}
