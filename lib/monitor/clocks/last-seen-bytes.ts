// How a topic's last seen commits are stored. Stored rows must open for ever, so this layout never changes.
import { lastSeenCommits, nothingSeen, TopicDraft, type LastSeenTopic, type SeenLog } from './last-seen';

/** Where each field of a partition begins. A time of 0 stands for null, and a `seenAt` of 0 for no commit. */
const AT = {
  offset: 0,
  logStart: 8,
  end: 16,
  seenAt: 24,
  movedAfter: 32,
  waitingSince: 40,
  step: 48,
  goneAt: 56,
  markers: 64,
  uncommitted: 65,
};
export const BYTES_PER_PARTITION = 66;

export function encodeLastSeen(topic: LastSeenTopic): Buffer {
  const bytes = Buffer.alloc(topic.offsets.length * BYTES_PER_PARTITION);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const [partition, commit] of lastSeenCommits(topic)) {
    const base = partition * BYTES_PER_PARTITION;
    view.setBigInt64(base + AT.offset, commit.offset);
    view.setBigInt64(base + AT.logStart, commit.logStart);
    view.setBigInt64(base + AT.end, commit.end);
    view.setFloat64(base + AT.seenAt, commit.seenAt);
    view.setFloat64(base + AT.movedAfter, commit.movedAfter ?? 0);
    view.setFloat64(base + AT.waitingSince, commit.waitingSince ?? 0);
    view.setFloat64(base + AT.step, commit.largestStep);
    view.setFloat64(base + AT.goneAt, commit.goneAt ?? 0);
    view.setUint8(base + AT.markers, commit.markers);
    view.setUint8(base + AT.uncommitted, Number(commit.uncommitted));
  }
  return bytes;
}

/** `known` has the logs decoded so far by their time and partition, so that a topic's groups share them again. */
export function decodeLastSeen(
  bytes: Buffer,
  { topicId, missingSince }: Pick<LastSeenTopic, 'topicId' | 'missingSince'>,
  known: Map<number, SeenLog[]>,
): LastSeenTopic | null {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const logs = new Array<SeenLog | undefined>(Math.floor(bytes.length / BYTES_PER_PARTITION)).fill(undefined);
  const draft = new TopicDraft({ ...nothingSeen(topicId), missingSince }, logs);
  for (let partition = 0; partition < logs.length; partition++) {
    const base = partition * BYTES_PER_PARTITION;
    const seenAt = view.getFloat64(base + AT.seenAt);
    if (!seenAt) continue;
    const [logStart, end] = [view.getBigInt64(base + AT.logStart), view.getBigInt64(base + AT.end)];
    const ofScan = known.get(seenAt) ?? [];
    known.set(seenAt, ofScan);
    const same = ofScan[partition]?.logStart === logStart && ofScan[partition]?.end === end;
    logs[partition] = same ? ofScan[partition] : (ofScan[partition] = { logStart, end, seenAt });
    draft.set(partition, {
      offset: view.getBigInt64(base + AT.offset),
      movedAfter: view.getFloat64(base + AT.movedAfter) || null,
      waitingSince: view.getFloat64(base + AT.waitingSince) || null,
      largestStep: view.getFloat64(base + AT.step),
      goneAt: view.getFloat64(base + AT.goneAt) || null,
      markers: view.getUint8(base + AT.markers),
      uncommitted: view.getUint8(base + AT.uncommitted) === 1,
    });
  }
  return draft.finish();
}
