import { uncommitted } from '../findings/declared/uncommitted';
import type { GroupFacts } from '../findings/group-facts';
import type { PartitionRow } from '@/lib/model/position';
import { partitionName } from '@/lib/model/snapshot';
import type { CommitTimes } from './expiry';
import { NO_COUNTS } from './incidents';
import { judgeStep } from './moves';
import type { Observation, Scene } from './observe';
import { Sights, type Sight } from './sights';
import { addSample, hadMembers, type Track } from './track';
import type { ProbedLog } from './probed-log';

function sightsOf({ topics }: Track, { topic, topicId }: ProbedLog, { snapshot }: Scene): Sights {
  let sights = topics.get(topic);
  if (!sights) {
    sights = Sights.empty(topicId, snapshot.topics.get(topic)?.partitions.length ?? 0);
    topics.set(topic, sights);
  }
  return sights;
}

/**
 * Notes the records on new partitions and topics that latest will pass over. A member that holds one
 * may have started before its records came, and a group's very first start at the end is meant.
 */
function observeUncommitted(track: Track, facts: GroupFacts, scene: Scene): void {
  const { state, members, commits } = facts.group;
  if (commits.length === 0 || (members.length > 0 && state !== 'Stable')) return;
  const { newTopics, newPartitions } = uncommitted(facts);
  if (newTopics.length + newPartitions.length === 0) return;
  const held = new Set(
    members
      .flatMap(({ assignment }) => assignment)
      .flatMap(({ topic, partitions }) => partitions.map((partition) => partitionName({ topic, partition }))),
  );
  for (const row of [...newTopics, ...newPartitions]) {
    const log = scene.logs.of(row);
    if (!log || held.has(partitionName(row))) continue;
    const sights = sightsOf(track, log, scene);
    const before = sights.get(row.partition);
    if (before && !before.uncommitted) continue;
    sights.set(row.partition, {
      offset: before?.offset ?? log.logStart,
      logStart: log.logStart,
      end: row.log.lastStable ?? log.end,
      seenAt: log.seenAt,
      movedAfter: null,
      waitingSince: null,
      largestStep: 0,
      goneAt: null,
      markers: 0,
      uncommitted: true,
    });
  }
}

/** Gives the names of the partitions that could not be read. */
export function observeCommits(
  track: Track,
  facts: GroupFacts,
  logged: CommitTimes | undefined,
  scene: Scene,
  seen: Observation,
): Set<string> {
  const { snapshot, logs, thresholds } = scene;
  const now = snapshot.scannedAt;
  const memberless = facts.group.members.length === 0 && !hadMembers(track);
  const emptySince = logged?.current ? logged.emptySince : null;
  const unread = new Set<string>();
  const sample = { at: now, read: 0, written: 0 };

  const observeRow = (row: PartitionRow): void => {
    const { topic, partition, commit } = row;
    const log = row.position === 'unknown' ? undefined : logs.of(row);
    if (!log) return void unread.add(partitionName(row));
    if (!commit) return;
    const sights = sightsOf(track, log, scene);
    const before = sights.get(partition);
    const { offset } = commit;
    const end = row.log.lastStable ?? log.end;
    if (before?.markers && before.offset < log.logStart) {
      log.times.addFetched(Number(before.offset), before.offset + BigInt(before.markers), null);
    }
    const still = before?.offset === offset && before.goneAt === null && !before.uncommitted;
    const markers = offset < end && log.heldOnlyMarkers(offset, end) ? Number(end - offset) : 0;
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
      markers: markers || (still ? before.markers : 0),
      uncommitted: false,
    };
    if (!still && sight.movedAfter !== null) track.movedAt = now;
    if (before && before.offset !== offset) {
      // A classic group records when its last member left. Failing that, a reset writes no leader epoch.
      const visited =
        memberless && (emptySince === null ? commit.leaderEpoch !== null : emptySince > before.seenAt);
      for (const verdict of judgeStep({ facts, memberless, visited, log, before, offset, thresholds })) {
        seen.moves.push({ ...NO_COUNTS, ...verdict, topic, partition, before });
      }
      // A step that is sure to be a reset teaches nothing about how far the consumer itself goes at once.
      const reset = memberless && !visited && emptySince !== null;
      if (!reset) sight.largestStep = Math.max(sight.largestStep, Number(offset - before.offset));
    }
    if (before && !before.uncommitted && !row.leftover) {
      if (offset > before.offset) sample.read += Number(offset - before.offset);
      if (end > before.end) sample.written += Number(end - before.end);
    }
    sights.set(partition, sight);
  };
  facts.rows.forEach(observeRow);
  facts.leftovers.forEach(observeRow);
  observeUncommitted(track, facts, scene);

  // A jump is not a rate.
  if (seen.moves.length > 0) track.samples = [];
  addSample(track, sample, thresholds);
  return unread;
}
