import { crc32 } from 'node:zlib';
import {
  partitionName,
  REBALANCING,
  type GroupState,
  type Snapshot,
  type TopicPartition,
} from '@/lib/model/snapshot';
import { pace } from '@/lib/pace';
import type { GroupEvent } from './tables/events';
import type { LastSeenGroup } from './tables/groups';
import type { History } from './tables/history';
import { counted, listed } from '@/lib/text/words';
import { lastReadCommits, type SeenCommits } from './commits';

/** The kinds that a busy group adds without end. */
export const ROUTINE_EVENTS = ['state', 'rebalance'] as const;
export const COMMITS_GONE = 'commits-gone';

export interface Changes {
  events: GroupEvent[];
  changed: LastSeenGroup[];
  gone: string[];
}

/** How a scan differs from what was last seen of each group, before a restart too. */
export async function findChanges(
  history: History,
  lastSeen: ReadonlyMap<string, LastSeenGroup>,
  snapshot: Snapshot,
  at: number,
): Promise<Changes> {
  const changes: Changes = { events: [], changed: [], gone: [] };
  for (const group of snapshot.groups.values()) {
    await pace();
    if (group.problem) continue;
    const before = lastSeen.get(group.id);
    const now = { state: group.state, membership: membershipOf(group), commitSet: commitSetOf(group) };
    if (!before) {
      changes.changed.push({ group: group.id, ...now, since: at, notBefore: null });
      continue;
    }
    const [sameState, sameCommits] = [now.state === before.state, now.commitSet === before.commitSet];
    if (sameState && sameCommits && now.membership === before.membership) continue;

    const last = sameState && sameCommits ? null : await lastReadCommits(history, group.id, at);
    const period = sameState ? {} : { since: at, notBefore: last?.sampledAt ?? before.since };
    changes.changed.push({ ...before, ...now, ...period });
    const event = stateEvent(before, now.membership, group);
    if (event) changes.events.push({ group: group.id, at, topic: null, ...event });
    if (!sameCommits) changes.events.push(...commitsGone(group.id, at, last, group));
  }

  // While a broker is not listing its groups, one that the scan lacks may well exist.
  for (const id of snapshot.problems.length > 0 ? [] : lastSeen.keys()) {
    if (snapshot.groups.has(id)) continue;
    changes.gone.push(id);
    changes.events.push(
      { group: id, at, kind: 'state', topic: null, message: 'The group no longer exists.' },
      ...commitsGone(id, at, await lastReadCommits(history, id, at)),
    );
  }
  return changes;
}

/** The checksums are sums, so that the order in which a broker lists things does not matter. */
function membershipOf({ members }: GroupState): number {
  return members.reduce((sum, { id }) => (sum + crc32(id)) >>> 0, 0);
}

/** A group whose commits stand still keeps its list from scan to scan. */
const checksums = new WeakMap<readonly TopicPartition[], number>();

function checksumOf(partitions: readonly TopicPartition[]): number {
  let sum = checksums.get(partitions);
  if (sum !== undefined) return sum;
  sum = 0;
  let [lastTopic, topicSum] = ['', 0];
  for (const { topic, partition } of partitions) {
    if (topic !== lastTopic) [lastTopic, topicSum] = [topic, crc32(topic)];
    const mixed = Math.imul(topicSum ^ partition, 0x9e3779b1);
    sum = (sum + Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b)) >>> 0;
  }
  checksums.set(partitions, sum);
  return sum;
}

function commitSetOf({ commits, unreadCommits }: GroupState): number {
  return (checksumOf(commits) + (unreadCommits ? checksumOf(unreadCommits) : 0)) >>> 0;
}

function stateEvent(
  before: LastSeenGroup,
  membership: number,
  { state, members }: GroupState,
): Pick<GroupEvent, 'kind' | 'message' | 'detail'> | null {
  const detail = { from: before.state, to: state, members: members.length };
  const size = counted(members.length, 'member');
  if (state !== before.state) {
    // One rebalance passes through several states, and is counted once.
    const kind = REBALANCING.has(state) && !REBALANCING.has(before.state) ? 'rebalance' : 'state';
    return { kind, message: `Went from ${before.state} to ${state}, with ${size}.`, detail };
  }
  if (membership === before.membership || REBALANCING.has(state)) return null;
  return { kind: 'rebalance', message: `Rebalanced between two scans, and has ${size}.`, detail };
}

/** The event keeps the offsets, since thinning may drop the one sample that had them. */
function commitsGone(id: string, at: number, last: SeenCommits | null, group?: GroupState): GroupEvent[] {
  const still = new Set([...(group?.commits ?? []), ...(group?.unreadCommits ?? [])].map(partitionName));
  const commits = last?.commits.filter((commit) => !still.has(partitionName(commit))) ?? [];
  if (!last || commits.length === 0) return [];
  const topics = listed([...new Set(commits.map(({ topic }) => topic))]);
  const message = `The commits on ${counted(commits.length, 'partition')} of ${topics} are gone.`;
  return [
    {
      group: id,
      at,
      kind: COMMITS_GONE,
      topic: null,
      message,
      detail: { sampledAt: last.sampledAt, commits },
    },
  ];
}
