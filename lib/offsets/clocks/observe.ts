import type { Subject } from '../findings/subject';
import type { PartitionRow } from '../position';
import { liveTopics } from '../rows';
import { partitionName, type GroupState, type Snapshot, type TopicPartition } from '../snapshot';
import type { Move } from './incidents';
import { judgeStep } from './moves';
import { Sights, type Sight } from './sights';
import type { Thresholds } from './thresholds';
import { addSample, hadMembers, observeMembers, type Track } from './track';
import type { WatchedLogs } from './watched-log';

const NO_COUNTS = { deleted: 0n, passed: 0n, doubtful: 0n };

export interface Scene {
  snapshot: Snapshot;
  logs: WatchedLogs;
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

/** Brings a track up to this scan. The subject is null when the group no longer exists. */
export function observe(track: Track, subject: Subject | null, scene: Scene): Observation {
  const now = scene.snapshot.scannedAt;
  const seen: Observation = { moves: [], vanished: [], since: track.seenAt ?? now };
  observeTopics(track, scene, seen);
  const unread = subject ? observeCommits(track, subject, scene, seen) : new Set<string>();
  observeAbsences(track, subject?.group, unread, scene, seen);
  if (subject) observeMembers(track, subject.group, now, scene.thresholds);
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
      const deleted = before.waitingSince === null ? 0n : before.end - before.offset;
      seen.moves.push({ ...NO_COUNTS, kind: 'topic-recreated', topic: name, partition, before, deleted });
    }
  }
}

/** Gives the names of the partitions that could not be read. */
function observeCommits(track: Track, subject: Subject, scene: Scene, seen: Observation): Set<string> {
  const { snapshot, logs, thresholds } = scene;
  const now = snapshot.scannedAt;
  const memberless = subject.group.members.length === 0 && !hadMembers(track);
  const unread = new Set<string>();
  const sample = { at: now, read: 0, written: 0 };

  const observeRow = (row: PartitionRow): void => {
    const { topic, partition, commit } = row;
    const log = row.position === 'unknown' ? undefined : logs.of(row);
    if (!log) return void unread.add(partitionName(row));
    if (!commit) return;
    let sights = track.topics.get(topic);
    if (!sights) {
      sights = Sights.empty(log.topicId, snapshot.topics.get(topic)?.partitions.length ?? 0);
      track.topics.set(topic, sights);
    }
    const [before, { offset }, end] = [sights.get(partition), commit, row.log.lastStable ?? log.end];
    const still = before?.offset === offset && before.goneAt === null;
    const sight: Sight = {
      offset,
      logStart: log.logStart,
      end,
      seenAt: now,
      movedAfter: still ? before.movedAfter : (before?.seenAt ?? track.seenAt ?? scene.previousScanAt),
      waitingSince: log.holdsRecords(log.firstUnread(offset), end)
        ? (still && before.waitingSince) || now
        : null,
      largestStep: before?.largestStep ?? 0,
      goneAt: null,
    };
    if (!still && sight.movedAfter !== null) track.movedAt = now;
    if (before && before.offset !== offset) {
      for (const verdict of judgeStep({ subject, memberless, log, before, offset, thresholds })) {
        seen.moves.push({ ...NO_COUNTS, ...verdict, topic, partition, before });
      }
      // A reset teaches nothing about how far the consumer itself goes at once.
      const reset = memberless && subject.group.protocolType !== '';
      if (!reset) sight.largestStep = Math.max(sight.largestStep, Number(offset - before.offset));
    }
    if (before && !row.leftover) {
      sample.read += Math.max(0, Number(offset - before.offset));
      sample.written += Math.max(0, Number(end - before.end));
    }
    sights.set(partition, sight);
  };
  subject.rows.forEach(observeRow);
  subject.leftovers.forEach(observeRow);

  // A jump is not a rate.
  if (seen.moves.length > 0) track.samples = [];
  addSample(track, sample, thresholds);
  return unread;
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
      if (before && log) {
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
