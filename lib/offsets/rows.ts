import { place, UNKNOWN_PLACEMENT, type PartitionRow } from './position';
import { fallbackOf } from './projections/as-group';
import {
  partitionName,
  type Commit,
  type GroupState,
  type PartitionLog,
  type Problem,
  type Snapshot,
  type TopicState,
} from './snapshot';

const NOT_IN_METADATA: Problem = { code: 'not-found', message: 'The cluster does not list this partition.' };

/** Share groups and journal projections keep their progress elsewhere, and groups such as Connect's workers have none. */
export function keepsCommits({ type, protocolType, commits, projection }: GroupState): boolean {
  if (projection) return projection.source === 'kafka' || projection.topics.length > 0;
  if (type === 'share') return false;
  return type !== 'classic' || protocolType === 'consumer' || protocolType === '' || commits.length > 0;
}

/** The topics that the members hold or subscribe to. */
export function liveTopics({ members }: GroupState): Set<string> {
  const topics = new Set<string>();
  for (const { subscribedTopics, assignment } of members) {
    for (const topic of subscribedTopics ?? []) topics.add(topic);
    for (const { topic } of assignment) topics.add(topic);
  }
  return topics;
}

/**
 * A row for each partition of every topic that the group has a commit on, holds, subscribes to or is
 * declared to read, ordered by topic and partition.
 */
export function partitionRows(
  group: GroupState,
  snapshot: Snapshot,
  declaredTopics: readonly string[] = [],
): PartitionRow[] {
  if (!keepsCommits(group)) return [];
  const commits = commitsByTopic(group);
  const read = liveTopics(group);
  for (const topic of [...declaredTopics, ...(group.projection?.topics ?? [])]) read.add(topic);
  const unread = new Map(group.unreadCommits?.map((commit) => [partitionName(commit), commit.problem]));
  const readsAreKnown =
    group.state === 'Stable' &&
    group.members.length > 0 &&
    group.members.every((member) => member.subscribedTopics !== null);
  const topics = new Set([
    ...commits.keys(),
    ...read,
    ...(group.ownTopics?.keys() ?? []),
    ...(group.unreadCommits ?? []).map(({ topic }) => topic),
  ]);

  const rows: PartitionRow[] = [];
  for (const topic of [...topics].sort()) {
    const topicCommits = commits.get(topic);
    const leftover = readsAreKnown && !read.has(topic);
    for (const log of logsOf(group.ownTopics?.get(topic) ?? snapshot.topics.get(topic), topicCommits)) {
      const { partition } = log;
      const commit = topicCommits?.get(partition) ?? null;
      const commitProblem =
        group.problem ?? (unread.size > 0 ? unread.get(partitionName({ topic, partition })) : undefined);
      const { position, lag, lost } = commitProblem ? UNKNOWN_PLACEMENT : place(commit?.offset ?? null, log);
      const problem = commitProblem ?? log.problem;
      const row: PartitionRow = { topic, partition, position, lag, lost, commit, log, problem, leftover };
      if (group.projection && !commit) row.fallback = fallbackOf(group, row);
      rows.push(row);
    }
  }
  return rows;
}

function commitsByTopic(group: GroupState): Map<string, Map<number, Commit>> {
  const byTopic = new Map<string, Map<number, Commit>>();
  for (const commit of group.commits) {
    let commits = byTopic.get(commit.topic);
    if (!commits) byTopic.set(commit.topic, (commits = new Map()));
    commits.set(commit.partition, commit);
  }
  return byTopic;
}

/** The topic's partitions, then any that only a commit names, as when its metadata is hidden from us. */
function logsOf(topic: TopicState | undefined, commits?: Map<number, Commit>): readonly PartitionLog[] {
  const listed = topic?.partitions ?? [];
  const unlisted = [...(commits?.keys() ?? [])].filter((partition) => partition >= listed.length);
  if (unlisted.length === 0) return listed;
  const problem = topic?.problem ?? NOT_IN_METADATA;
  return [...listed, ...unlisted.sort((a, b) => a - b).map((partition) => unreadLog(partition, problem))];
}

export function unreadLog(partition: number, problem: Problem): PartitionLog {
  return { partition, leader: null, leaderEpoch: null, logStart: null, end: null, lastStable: null, problem };
}
