// Most of a large cluster's commits are ordinary, and a scan has only to add up their lag. That is done here on
// arrays of numbers, many times faster than on rows. Whatever is in doubt is left to the rows.
import type { Commit, PartitionLog } from '@/lib/model/snapshot';

const NO_EPOCH = -1;

/** A group's commits, a topic after another. */
interface PackedCommits {
  topics: string[];
  /** How many each topic has. */
  counts: number[];
  /** An offset and an epoch for each partition. NaN stands for a gap, or for a commit with an `epochEnd`. */
  cells: number[];
}

/** A start, an end and an epoch for each partition. The end is NaN where no commit can be ordinary. */
type PackedLogs = number[];

/** Neither kind of list is ever changed, and a group whose commits stand still keeps its list from scan to scan. */
const packedCommits = new WeakMap<readonly Commit[], PackedCommits>();
const packedLogs = new WeakMap<readonly PartitionLog[], PackedLogs>();

function packCommits(commits: readonly Commit[]): PackedCommits {
  let packed = packedCommits.get(commits);
  if (packed) return packed;
  packed = { topics: [], counts: [], cells: new Array<number>(2 * commits.length).fill(NaN) };
  const { topics, counts, cells } = packed;
  let [first, next] = [0, 0];
  for (let index = 0; index < commits.length; index++) {
    const { topic, partition, offset, leaderEpoch, epochEnd } = commits[index] as Commit;
    if (index === next) {
      first = index;
      while (commits[next]?.topic === topic) next++;
      topics.push(topic);
      counts.push(next - first);
    }
    if (first + partition >= next || epochEnd !== undefined) continue;
    cells[2 * (first + partition)] = Number(offset);
    cells[2 * (first + partition) + 1] = leaderEpoch ?? NO_EPOCH;
  }
  // A broker keeps a topic's commits together, but a file need not.
  if (new Set(topics).size < topics.length) cells.fill(NaN);
  packedCommits.set(commits, packed);
  return packed;
}

function packLogs(logs: readonly PartitionLog[]): PackedLogs {
  let packed = packedLogs.get(logs);
  if (packed) return packed;
  packed = [];
  for (const { logStart, end, lastStable, leaderEpoch } of logs) {
    const plain =
      logStart !== null &&
      end !== null &&
      end >= logStart &&
      end === lastStable &&
      end < Number.MAX_SAFE_INTEGER;
    packed.push(Number(logStart), plain ? Number(end) : NaN, leaderEpoch ?? NO_EPOCH);
  }
  packedLogs.set(logs, packed);
  return packed;
}

/** NaN unless the topic is ordinary. Its commits begin at the cell `from`. */
function lagOn(logs: PackedLogs, cells: readonly number[], from: number): number {
  let lag = 0;
  for (let log = 0, cell = from; log < logs.length; log += 3, cell += 2) {
    const offset = cells[cell] as number;
    const epoch = cells[cell + 1];
    const end = logs[log + 1] as number;
    const inside = offset === end || (offset < end && offset > (logs[log] as number));
    if (!inside || (epoch !== NO_EPOCH && epoch !== logs[log + 2])) return NaN;
    lag += end - offset;
  }
  return lag;
}

/** Topics of which there is nothing to say but their lag. */
export interface Ordinary {
  topics: readonly string[];
  partitionCount: number;
  lag: bigint;
  /** The group has a commit on no other topic. */
  all: boolean;
}

/**
 * A topic is ordinary for a group when each of its partitions has a commit that is at the end, or between the
 * log start and the end; that carries the present leader epoch or none; and that no open transaction holds back.
 */
export function ordinaryTopics(
  commits: readonly Commit[],
  logsOf: (topic: string) => readonly PartitionLog[] | undefined,
): Ordinary {
  const { topics, counts, cells } = packCommits(commits);
  const ordinary: string[] = [];
  let [partitionCount, lag, from] = [0, 0, 0];
  for (let index = 0; index < topics.length; index++) {
    const topic = topics[index] as string;
    const count = counts[index] as number;
    const logs = logsOf(topic);
    const sum = logs?.length === count ? lag + lagOn(packLogs(logs), cells, from) : NaN;
    from += 2 * count;
    if (!Number.isSafeInteger(sum)) continue;
    ordinary.push(topic);
    partitionCount += count;
    lag = sum;
  }
  return { topics: ordinary, partitionCount, lag: BigInt(lag), all: partitionCount === commits.length };
}

export function committedTopics(commits: readonly Commit[]): readonly string[] {
  return packCommits(commits).topics;
}
