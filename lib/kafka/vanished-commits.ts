import { partitionName, type BrokerState, type Commit, type GroupState } from '@/lib/model/snapshot';
import { readCommitsAgain } from './commits';
import type { Logs } from './logs';

/**
 * Deleting a topic deletes its commits. If it was made again after they were read, they seem to be beyond the end
 * of the new log, and the scan has to start over.
 */
export async function commitsBeyondEndHaveGone(
  groups: readonly GroupState[],
  logs: Logs,
  brokers: readonly BrokerState[],
): Promise<boolean> {
  const isBeyond = ({ topic, partition, offset }: Commit): boolean =>
    offset > (logs.of(topic)[partition]?.end ?? offset);
  const suspects = groups.filter(({ commits }) => commits.some(isBeyond));
  const again = await readCommitsAgain(logs.leaders.operation, suspects, brokers);
  return again.some(([before, after]) => {
    // A consumer may already have committed on the new topic.
    const stillBeyond = new Set(after.commits.filter(isBeyond).map(partitionName));
    return before.commits.some((commit) => isBeyond(commit) && !stillBeyond.has(partitionName(commit)));
  });
}
