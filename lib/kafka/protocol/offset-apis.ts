import type { Commit, TopicPartition } from '@/lib/offsets/snapshot';
import { defineApi } from './api';
import {
  array,
  boolean,
  int16,
  int32,
  int64,
  longLength,
  nullableArray,
  nullableString,
  readOnly,
  since,
  string,
  struct,
  structs,
} from './schema';

export interface FetchedCommits {
  commits: Commit[];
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

/** The topics of an OffsetFetch response. They are most of a scan's bytes, so they go straight to `Commit`s. */
const fetchedCommits = readOnly<FetchedCommits>((dialect) => {
  const [readCount, readString] = [longLength.reader(dialect), string.reader(dialect)];
  const { flexible } = dialect;
  const hasEpoch = dialect.version >= 5;
  return (reader) => {
    const commits: Commit[] = [];
    const failed: FetchedCommits['failed'] = [];
    for (let topics = readCount(reader); topics > 0; topics--) {
      const topic = shared(readString(reader));
      for (let partitions = readCount(reader); partitions > 0; partitions--) {
        const partition = reader.int32();
        const offset = reader.int64();
        const epoch = hasEpoch ? reader.int32() : -1;
        const metadata = readString(reader);
        const error = reader.int16();
        if (flexible) reader.skipTaggedFields();
        if (error !== 0) failed.push({ topic, partition, error });
        else if (offset >= 0n)
          commits.push({ topic, partition, offset, leaderEpoch: epoch < 0 ? null : epoch, metadata });
      }
      if (flexible) reader.skipTaggedFields();
    }
    return { commits, failed };
  };
});

/** Null asks for every topic. */
const wantedTopics = nullableArray(struct({ name: string, partitions: array(int32) }));

export const OffsetFetchOne = defineApi({
  name: 'OffsetFetch',
  key: 9,
  versions: [3, 7],
  flexibleFrom: 6,
  request: { id: string, topics: wantedTopics, requireStable: since(7, boolean, false) },
  response: { throttleMs: int32, topics: fetchedCommits, error: int16 },
});

export const OffsetFetchMany = defineApi({
  name: 'OffsetFetch',
  key: 9,
  versions: [8, 8],
  flexibleFrom: 6,
  request: { groups: structs({ id: string, topics: wantedTopics }), requireStable: boolean },
  response: { throttleMs: int32, groups: structs({ id: string, topics: fetchedCommits, error: int16 }) },
});

const partitionErrors = structs({ name: string, partitions: structs({ partition: int32, error: int16 }) });

export const OffsetCommit = defineApi({
  name: 'OffsetCommit',
  key: 8,
  versions: [5, 9],
  flexibleFrom: 8,
  request: {
    group: string,
    generation: int32,
    memberId: string,
    instanceId: since(7, nullableString, null),
    topics: structs({
      name: string,
      partitions: structs({
        partition: int32,
        offset: int64,
        leaderEpoch: since(6, int32, -1),
        metadata: string,
      }),
    }),
  },
  response: { throttleMs: int32, topics: partitionErrors },
});

export const OffsetDelete = defineApi({
  name: 'OffsetDelete',
  key: 47,
  versions: [0, 0],
  request: { group: string, topics: structs({ name: string, partitions: array(int32) }) },
  response: { error: int16, throttleMs: int32, topics: partitionErrors },
});
