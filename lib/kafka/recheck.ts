// Commits and logs are read one after the other, so what looks out of range gets a second reading.
import { committedTopics } from '@/lib/model/rows';
import {
  partitionName,
  type BrokerState,
  type Commit,
  type GroupState,
  type PartitionLog,
  type Snapshot,
  type TopicPartition,
} from '@/lib/model/snapshot';
import { pace } from '@/lib/pace';
import { zip } from './batches';
import { readCommitsAgain } from './commits';
import { Fault } from './faults';
import { readEpochEnds } from './log-offsets';
import type { Logs } from './logs';

type Visitor = (commit: Commit, log: PartitionLog, logStart: bigint, end: bigint) => void;

/** Visits the commits whose logs could be read. */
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

/** Commits are shared with earlier snapshots, so one is replaced and never changed. */
function replaceCommits(group: GroupState, replace: (commit: Commit) => Commit): void {
  const commits = group.commits.map(replace);
  if (commits.some((commit, index) => commit !== group.commits[index])) group.commits = commits;
}

/**
 * A live group may have committed, and the log start followed it, since we read its commits: Kafka Streams purges
 * its repartition topics that way. The older commit would look like lost records.
 */
async function rereadCommitsBelowStart(
  groups: readonly GroupState[],
  logs: Logs,
  brokers: readonly BrokerState[],
): Promise<void> {
  const suspects = new Set<GroupState>();
  for (const group of groups) {
    if (group.members.length === 0) continue;
    visitCommits(group, logs, (commit, _log, logStart) => {
      if (commit.offset < logStart) suspects.add(group);
    });
  }
  for (const [group, answer] of await readCommitsAgain(logs.leaders.operation, [...suspects], brokers)) {
    const newer = new Map(answer.commits.map((commit) => [partitionName(commit), commit]));
    replaceCommits(group, (commit) => {
      const logStart = logs.of(commit.topic)[commit.partition]?.logStart ?? 0n;
      return (commit.offset < logStart && newer.get(partitionName(commit))) || commit;
    });
  }
}

/**
 * A leader that is being replaced can give an end that is behind what consumers have already read.
 * Says whether a log now has another epoch or a lower end, which may make any commit on it unusual.
 */
async function rereadLogsBehindCommits(groups: readonly GroupState[], logs: Logs): Promise<boolean> {
  const behind = new Map<PartitionLog, TopicPartition>();
  const visit: Visitor = (commit, log, _logStart, end) => {
    if (commit.offset > end) behind.set(log, commit);
  };
  for (const group of groups) visitCommits(group, logs, visit);
  const partitions = [...behind.values()];
  await logs.leaders.load([...new Set(partitions.map(({ topic }) => topic))]);
  await logs.read(partitions);
  return [...behind].some(([before, { topic, partition }]) => {
    const after = logs.of(topic)[partition];
    return after?.leaderEpoch !== before.leaderEpoch || (after.end ?? 0n) < (before.end ?? 0n);
  });
}

/** The commit's epoch, if it is not the present one or the commit is beyond the end. */
function doubtfulEpoch({ leaderEpoch, offset }: Commit, log: PartitionLog | undefined): number | null {
  if (leaderEpoch === null || log === undefined || log.logStart === null || log.end === null) return null;
  return leaderEpoch === log.leaderEpoch && offset <= log.end ? null : leaderEpoch;
}

/** Sets `epochEnd` where it can matter, asking once for each epoch of a partition. */
async function addEpochEnds(groups: readonly GroupState[], logs: Logs): Promise<void> {
  const lookups: (TopicPartition & { epoch: number; log: PartitionLog })[] = [];
  const ends = new Map<PartitionLog, Map<number, Commit['epochEnd']>>();
  const concerned = new Set<GroupState>();
  for (const group of groups) {
    await pace();
    // One that has not moved still carries the last scan's answer.
    if (group.commits.some(({ epochEnd }) => epochEnd !== undefined)) concerned.add(group);
    visitCommits(group, logs, (commit, log) => {
      const epoch = doubtfulEpoch(commit, log);
      if (epoch === null) return;
      concerned.add(group);
      if (ends.get(log)?.has(epoch)) return;
      ends.set(log, (ends.get(log) ?? new Map()).set(epoch, undefined));
      lookups.push({ topic: commit.topic, partition: commit.partition, epoch, log });
    });
  }

  for (const [{ log, epoch }, end] of zip(lookups, await readEpochEnds(logs.leaders, lookups))) {
    if (!(end instanceof Fault)) ends.get(log)?.set(epoch, end);
  }
  for (const group of concerned) {
    await pace();
    replaceCommits(group, (commit) => {
      const { topic, partition, offset, leaderEpoch, metadata } = commit;
      const log = logs.of(topic)[partition];
      const epoch = doubtfulEpoch(commit, log);
      const epochEnd = log && epoch !== null ? ends.get(log)?.get(epoch) : undefined;
      if (epochEnd === commit.epochEnd) return commit;
      return epochEnd === undefined
        ? { topic, partition, offset, leaderEpoch, metadata }
        : { topic, partition, offset, leaderEpoch, metadata, epochEnd };
    });
  }
}

/** Its commits are those of the last scan, and their logs have at most grown. What is odd was looked at then. */
function isAsBefore(group: GroupState, logs: Logs, last: Snapshot | undefined): boolean {
  if (!last || last.groups.get(group.id)?.commits !== group.commits) return false;
  return [...committedTopics(group.commits)].every((name) => {
    const before = last.topics.get(name);
    if (!before?.id || before.id !== logs.leaders.topics.get(name)?.id) return false;
    return logs.of(name).every(({ partition, leaderEpoch, end }) => {
      const log = before.partitions[partition];
      return log?.leaderEpoch === leaderEpoch && log.end !== null && end !== null && end >= log.end;
    });
  });
}

/** A commit is out of range, or its leader epoch needs a look or had one at the last scan. */
function hasUnusualCommit({ commits }: GroupState, logs: Logs): boolean {
  let topic: string | undefined;
  let partitions: readonly PartitionLog[] = [];
  return commits.some((commit) => {
    if (commit.topic !== topic) partitions = logs.of((topic = commit.topic));
    const { offset, epochEnd } = commit;
    const log = partitions[commit.partition];
    const outOfRange = offset < (log?.logStart ?? offset) || offset > (log?.end ?? offset);
    return outOfRange || epochEnd !== undefined || doubtfulEpoch(commit, log) !== null;
  });
}

/** Gives the groups with a commit out of the ordinary that the `last` scan does not vouch for. */
export async function recheckOutOfRange(
  groups: readonly GroupState[],
  logs: Logs,
  brokers: readonly BrokerState[],
  last: Snapshot | undefined,
): Promise<GroupState[]> {
  const unusual = async (): Promise<GroupState[]> => {
    const found: GroupState[] = [];
    for (const group of groups) {
      if (hasUnusualCommit(group, logs)) found.push(group);
      await pace();
    }
    return found;
  };
  const isNews = (group: GroupState): boolean => !isAsBefore(group, logs, last);
  let suspects = await unusual();
  await rereadCommitsBelowStart(suspects, logs, brokers);
  if (await rereadLogsBehindCommits(suspects.filter(isNews), logs)) suspects = await unusual();
  await addEpochEnds(suspects, logs);
  return suspects.filter(isNews);
}
