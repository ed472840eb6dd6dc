import { crc32 } from 'node:zlib';
import type { Snapshot, TopicState } from '@/lib/model/snapshot';
import type { SeenCommits } from './commits';
import { vanishedCommits } from './lookups';
import { readOneSeries } from './read';
import { cellOf, known, OWN_LANE, TOPIC_ID } from './series';
import type { History } from './tables/history';
import { selectScans } from './tables/scans';

/** A broker before 2.8 gives topics no id. There, only a log that has become shorter shows a new topic. */
async function isNewSince(
  history: History,
  { name, id, partitions }: TopicState,
  time: number,
): Promise<boolean> {
  const scans = await selectScans(history, { from: 0, to: time }, 1);
  const series = await readOneSeries(history, 'logs', name, scans);
  const checksum = known(cellOf(series, OWN_LANE, TOPIC_ID, 0));
  if (checksum !== null && id !== null) return checksum !== BigInt(crc32(id));
  return partitions.some(({ partition, end }) => end !== null && end < cellOf(series, 'end', partition, 0));
}

/** The topics that were deleted and created again after these commits of the group were seen. */
export async function topicsRecreatedSince(
  history: History,
  group: string,
  { sampledAt, commits }: SeenCommits,
  now: Snapshot,
): Promise<Set<string>> {
  // A commit that had vanished before the sample is given as it was last seen, so it dates from then.
  const seenAt = new Map(commits.map(({ topic }) => [topic, new Set([sampledAt])]));
  const offsets = new Set(commits.map(({ topic, partition, offset }) => `${topic}-${partition}@${offset}`));
  for (const gone of await vanishedCommits(history, group)) {
    for (const { topic, partition, offset } of gone.sampledAt < sampledAt ? gone.commits : []) {
      if (offsets.has(`${topic}-${partition}@${offset}`)) seenAt.get(topic)?.add(gone.sampledAt);
    }
  }
  const recreated = new Set<string>();
  for (const [name, times] of seenAt) {
    const topic = now.topics.get(name);
    for (const time of times) if (topic && (await isNewSince(history, topic, time))) recreated.add(name);
  }
  return recreated;
}
