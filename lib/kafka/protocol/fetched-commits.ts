import type { Commit, TopicPartition } from '@/lib/model/snapshot';
import type { Reader } from './bytes';
import type { Dialect } from './schema';

export interface FetchedCommits {
  commits: readonly Commit[];
  failed: (TopicPartition & { error: number })[];
}

const MOST_SHARED_NAMES = 100_000;
const topicNames = new Map<string, string>();

/** One string for a topic, however many groups read it. */
function shared(name: string): string {
  const known = topicNames.get(name);
  if (known !== undefined) return known;
  if (topicNames.size >= MOST_SHARED_NAMES) topicNames.clear();
  topicNames.set(name, name);
  return name;
}

function readCount(reader: Reader, flexible: boolean): number {
  return flexible ? reader.unsignedVarint() - 1 : reader.int32();
}

function readText(reader: Reader, flexible: boolean): string {
  const length = flexible ? reader.unsignedVarint() - 1 : reader.int16();
  return length === -1 ? '' : reader.text(length);
}

/** The bytes that a list of commits has twice been read from. */
const standing = new WeakMap<readonly Commit[], Uint8Array>();

/**
 * One group's topics in an OffsetFetch response. They are most of a scan's bytes, so they are read by hand.
 * A commit that has not changed stays the object that it was in `earlier`, and so does a whole list:
 * a million new ones at each scan would keep the garbage collector busier than all else.
 */
export function readFetchedCommits(
  reader: Reader,
  dialect: Dialect,
  earlier: readonly Commit[],
): FetchedCommits {
  const bytes = standing.get(earlier);
  if (bytes && reader.skipIfNext(bytes)) return { commits: earlier, failed: [] };
  const before = reader.remaining;
  const fetched = decode(reader, dialect, earlier);
  if (fetched.commits === earlier && earlier.length > 0 && fetched.failed.length === 0) {
    standing.set(earlier, reader.copyOfLast(before - reader.remaining));
  }
  return fetched;
}

function decode(reader: Reader, { version, flexible }: Dialect, earlier: readonly Commit[]): FetchedCommits {
  const commits: Commit[] = [];
  const failed: FetchedCommits['failed'] = [];
  let changed = false;
  for (let topics = readCount(reader, flexible); topics > 0; topics--) {
    const topic = shared(readText(reader, flexible));
    for (let partitions = readCount(reader, flexible); partitions > 0; partitions--) {
      const partition = reader.int32();
      const offset = reader.int64();
      const epoch = version >= 5 ? reader.int32() : -1;
      const metadata = readText(reader, flexible);
      const error = reader.int16();
      if (flexible) reader.skipTaggedFields();
      if (error !== 0) failed.push({ topic, partition, error });
      if (error !== 0 || offset < 0n) continue;

      const leaderEpoch = epoch < 0 ? null : epoch;
      const known = commits.length < earlier.length ? earlier[commits.length] : undefined;
      const same =
        known !== undefined &&
        known.offset === offset &&
        known.partition === partition &&
        known.topic === topic &&
        known.leaderEpoch === leaderEpoch &&
        known.metadata === metadata;
      commits.push(same ? known : { topic, partition, offset, leaderEpoch, metadata });
      changed ||= !same;
    }
    if (flexible) reader.skipTaggedFields();
  }
  return { commits: changed || commits.length !== earlier.length ? commits : earlier, failed };
}
