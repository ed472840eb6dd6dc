import type { ProbedLog, ProbedLogs } from '../clocks/probed-log';
import type { GroupState } from '@/lib/model/snapshot';
import { pace } from '@/lib/pace';

/** Added to the rank of an offset that the last scan has already shown to be recent. */
const AFTER_THE_OLDER = 2 ** 30;

/** The unread offsets of one partition whose ages we want, the most wanted first. */
export interface Wants {
  log: ProbedLog;
  offsets: number[];
  /** Each offset's place among those of all partitions. */
  ranks: number[];
}

interface Gathered extends Wants {
  start: number;
  end: number;
  previousEnd: number;
  recent: Omit<Wants, 'log'>;
  /** Commits below the log start, of which what is known is still kept. */
  passed: number[];
}

function gathered(log: ProbedLog): Gathered {
  const [start, end, previousEnd] = [
    Number(log.logStart),
    Number(log.end),
    Number(log.previous?.end ?? Infinity),
  ];
  return {
    log,
    offsets: [],
    ranks: [],
    start,
    end,
    previousEnd,
    recent: { offsets: [], ranks: [] },
    passed: [],
  };
}

/** The groups come worst first. Each log forgets what says nothing about the offsets that are wanted of it. */
export async function wantsOf(
  groups: readonly GroupState[],
  logs: ProbedLogs,
  mostRecent: number,
): Promise<Wants[]> {
  const byTopic = new Map<string, Gathered[]>();
  for (const log of logs.all()) {
    const partitions = byTopic.get(log.topic) ?? [];
    byTopic.set(log.topic, partitions);
    if (log.end <= Number.MAX_SAFE_INTEGER) partitions[log.partition] = gathered(log);
    else log.keepFor([]);
  }

  let [olderCount, recentCount] = [0, 0];
  const want = (wants: Gathered, offset: number, isRecent: boolean): void => {
    const { offsets, ranks } = isRecent ? wants.recent : wants;
    offsets.push(offset);
    ranks.push(isRecent ? AFTER_THE_OLDER + recentCount++ : olderCount++);
  };
  for (const { commits } of groups) {
    await pace();
    let topic: string | undefined;
    let partitions: Gathered[] = [];
    for (const commit of commits) {
      if (commit.topic !== topic) partitions = byTopic.get((topic = commit.topic)) ?? [];
      const wants = partitions[commit.partition];
      const committed = Number(commit.offset);
      if (!wants || committed >= wants.end) continue;
      const offset = Math.max(committed, wants.start);
      if (offset !== committed) wants.passed.push(committed);
      const isRecent = offset >= wants.previousEnd;
      if (offset === wants.end || (isRecent && recentCount >= mostRecent)) continue;
      want(wants, offset, isRecent);
      const pastDoubt = wants.log.times.pastDoubt(offset);
      if (pastDoubt !== offset && pastDoubt < wants.end) want(wants, pastDoubt, isRecent);
    }
  }

  const all: Wants[] = [];
  for (const { log, offsets, ranks, recent, passed } of [...byTopic.values()].flat()) {
    await pace();
    for (const offset of recent.offsets) offsets.push(offset);
    for (const rank of recent.ranks) ranks.push(rank);
    log.keepFor(passed.length > 0 ? offsets.concat(passed) : offsets);
    if (offsets.length > 0) all.push({ log, offsets, ranks });
  }
  return all.sort((a, b) => (a.ranks[0] ?? 0) - (b.ranks[0] ?? 0));
}
