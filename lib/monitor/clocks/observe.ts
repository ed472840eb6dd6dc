import type { GroupFacts } from '../findings/group-facts';
import { liveTopics } from '@/lib/model/rows';
import { partitionName, type GroupState, type Snapshot, type TopicPartition } from '@/lib/model/snapshot';
import type { CommitTimes } from './expiry';
import { NO_COUNTS, type Move } from './incidents';
import { observeCommits } from './observe-commits';
import type { Sight } from './sights';
import type { Thresholds } from './thresholds';
import { observeMembers, type Track } from './track';
import type { ProbedLogs } from './probed-log';

export interface Scene {
  snapshot: Snapshot;
  logs: ProbedLogs;
  thresholds: Thresholds;
  /** The scan before, if it would have shown any group that existed then. */
  previousScanAt: number | null;
}

/** What one scan showed of one group, before it is known whether our own plans did it. */
export interface Observation {
  moves: Move[];
  vanished: TopicPartition[];
  /** The earliest scan that any of these is measured from. */
  since: number;
}

/** Brings a track up to this scan. The facts is null when the group no longer exists. */
export function observe(
  track: Track,
  facts: GroupFacts | null,
  scene: Scene,
  logged?: CommitTimes,
): Observation {
  const now = scene.snapshot.scannedAt;
  const seen: Observation = { moves: [], vanished: [], since: track.seenAt ?? now };
  observeTopics(track, scene, seen);
  const unread = facts ? observeCommits(track, facts, logged, scene, seen) : new Set<string>();
  observeAbsences(track, facts?.group, unread, scene, seen);
  if (facts) observeMembers(track, facts.group, now, scene.thresholds);
  for (const { before } of seen.moves) seen.since = Math.min(seen.since, before.seenAt);
  track.incidents = track.incidents.filter(({ lastAt }) => now - lastAt < scene.thresholds.keepFindings);
  return seen;
}

/** Deleting a topic deletes its commits, which is no finding until the name comes back. */
function observeTopics({ topics }: Track, { snapshot, thresholds }: Scene, seen: Observation): void {
  const now = snapshot.scannedAt;
  for (const [name, sights] of topics) {
    const topic = snapshot.topics.get(name);
    if (!topic || topic.problem?.code === 'not-found') {
      sights.missingSince ??= now;
      if (now - sights.missingSince >= thresholds.keepFindings) topics.delete(name);
      continue;
    }
    if (topic.problem) continue;
    // Brokers before 2.8 give topics no id.
    const recreated =
      topic.id !== null && sights.topicId !== null
        ? topic.id !== sights.topicId
        : sights.missingSince !== null ||
          topic.partitions.some(
            ({ partition, logStart }) =>
              logStart !== null && logStart < (sights.get(partition)?.logStart ?? 0n),
          );
    sights.missingSince = null;
    if (!recreated) continue;
    topics.delete(name);
    for (const [partition, before] of sights.entries()) {
      if (before.uncommitted) continue;
      const deleted = before.waitingSince === null ? 0n : before.end - before.offset;
      seen.moves.push({ ...NO_COUNTS, kind: 'topic-recreated', topic: name, partition, before, deleted });
    }
  }
}

function observeAbsences(
  track: Track,
  group: GroupState | undefined,
  unread: ReadonlySet<string>,
  { snapshot, logs, thresholds }: Scene,
  seen: Observation,
): void {
  const now = snapshot.scannedAt;
  let live: Set<string> | undefined;
  for (const [topic, sights] of track.topics) {
    let remembered = false;
    for (let partition = 0; partition < sights.length; partition++) {
      const seenAt = sights.time(partition, 'seenAt');
      const before = seenAt === null || seenAt === now ? null : sights.get(partition);
      const log = before && !unread.has(partitionName({ topic, partition })) && logs.of({ topic, partition });
      if (before?.uncommitted) {
        if (now - before.seenAt >= thresholds.keepFindings) sights.forget(partition);
      } else if (before && log) {
        // The commits on a topic that a live group has stopped reading are meant to expire.
        const leftover = group?.state === 'Stable' && !(live ??= liveTopics(group)).has(topic);
        if (leftover || now - (before.goneAt ?? now) >= thresholds.keepFindings) {
          sights.forget(partition);
          continue;
        }
        if (before.goneAt === null) {
          seen.vanished.push({ topic, partition });
          seen.since = Math.min(seen.since, before.seenAt);
        }
        const end = snapshot.topics.get(topic)?.partitions[partition]?.lastStable ?? log.end;
        sights.set(partition, {
          ...before,
          logStart: log.logStart,
          end,
          seenAt: now,
          goneAt: before.goneAt ?? now,
        });
      }
      remembered ||= seenAt !== null;
    }
    if (!remembered) track.topics.delete(topic);
  }
}

export interface VanishedCommit extends TopicPartition {
  sight: Sight;
  goneAt: number;
}

export function vanishedCommits({ topics }: Track): VanishedCommit[] {
  return [...topics].flatMap(([topic, sights]) =>
    [...(sights.missingSince === null ? sights.entries() : [])].flatMap(([partition, sight]) =>
      sight.goneAt === null ? [] : { topic, partition, sight, goneAt: sight.goneAt },
    ),
  );
}
