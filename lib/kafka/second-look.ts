import { append } from '@/lib/collections';
// Commits and logs are read one after the other, so what looks out of range gets a second reading.
import {
  partitionName,
  type BrokerState,
  type Commit,
  type GroupState,
  type PartitionLog,
  type TopicPartition,
} from '@/lib/offsets/snapshot';
import { zip } from './batches';
import { readCommits } from './commits';
import { Fault } from './faults';
import { readEpochEnds } from './log-offsets';
import type { Logs } from './logs';
import { route } from './routing';

type Visitor = (commit: Commit, log: PartitionLog, logStart: bigint, end: bigint) => void;

/** Visits the commits whose logs could be read. It runs over a million of them, so it allocates nothing. */
function visitCommits(group: GroupState, logs: Logs, visit: Visitor): void {
  let topic: string | undefined;
  let partitions: readonly PartitionLog[] = [];
  for (const commit of group.commits) {
    if (commit.topic !== topic) partitions = logs.of((topic = commit.topic));
    const log = partitions[commit.partition];
    if (log !== undefined && log.logStart !== null && log.end !== null)
      visit(commit, log, log.logStart, log.end);
  }
}

/**
 * A live group may have committed, and the log start followed it, since we read its commits: Kafka Streams purges
 * its repartition topics that way. The older commit would look like lost records.
 */
export async function rereadCommitsBelowStart(
  groups: ReadonlyMap<string, GroupState>,
  logs: Logs,
  brokers: readonly BrokerState[],
): Promise<void> {
  const suspects = new Map<GroupState, Commit[]>();
  for (const group of groups.values()) {
    if (group.members.length === 0) continue;
    visitCommits(group, logs, (commit, _log, logStart) => {
      if (commit.offset < logStart) append(suspects, group, commit);
    });
  }
  const { operation } = logs.leaders;
  const gone = new Fault('unreachable', 'The coordinator has gone.');
  const answers = await route(operation, [...suspects.keys()], {
    patienceMs: -1,
    locate: async (pending) =>
      pending.map((group) => brokers.find(({ id }) => id === group.coordinator) ?? gone),
    ask: (broker, share) =>
      operation.read(broker, (connection) =>
        readCommits(
          connection,
          share.map(({ id }) => id),
        ),
      ),
  });
  for (const [older, answer] of zip([...suspects.values()], answers)) {
    if (answer instanceof Fault) continue;
    const newer = new Map(answer.commits.map((commit) => [partitionName(commit), commit]));
    for (const commit of older) Object.assign(commit, newer.get(partitionName(commit)));
  }
}

/** A leader that is being replaced can give an end that is behind what consumers have already read. */
export async function rereadLogsBehindCommits(
  groups: ReadonlyMap<string, GroupState>,
  logs: Logs,
): Promise<void> {
  const behind = new Map<PartitionLog, TopicPartition>();
  const visit: Visitor = (commit, log, _logStart, end) => {
    if (commit.offset > end) behind.set(log, commit);
  };
  for (const group of groups.values()) visitCommits(group, logs, visit);
  const partitions = [...behind.values()];
  await logs.leaders.load([...new Set(partitions.map(({ topic }) => topic))]);
  await logs.read(partitions);
}

/** Sets `epochEnd` where it can matter, asking once for each epoch of a partition. */
export async function addEpochEnds(groups: ReadonlyMap<string, GroupState>, logs: Logs): Promise<void> {
  const lookups: (TopicPartition & { epoch: number; commits: Commit[] })[] = [];
  const asked = new Map<PartitionLog, Map<number, Commit[]>>();
  const visit: Visitor = (commit, log, _logStart, end) => {
    const { topic, partition, leaderEpoch: epoch } = commit;
    if (epoch === null || (epoch === log.leaderEpoch && commit.offset <= end)) return;
    let epochs = asked.get(log);
    if (epochs === undefined) asked.set(log, (epochs = new Map()));
    let commits = epochs.get(epoch);
    if (commits === undefined) {
      epochs.set(epoch, (commits = []));
      lookups.push({ topic, partition, epoch, commits });
    }
    commits.push(commit);
  };
  for (const group of groups.values()) visitCommits(group, logs, visit);

  for (const [{ commits }, epochEnd] of zip(lookups, await readEpochEnds(logs.leaders, lookups))) {
    if (!(epochEnd instanceof Fault)) for (const commit of commits) commit.epochEnd = epochEnd;
  }
}
