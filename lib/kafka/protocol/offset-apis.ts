import type { Commit } from '@/lib/model/snapshot';
import { defineApi, type Api } from './api';
import { readFetchedCommits, type FetchedCommits } from './fetched-commits';
import {
  array,
  boolean,
  int16,
  int32,
  int64,
  nullableArray,
  nullableString,
  readOnly,
  since,
  string,
  struct,
  structs,
  type ValueOf,
} from './schema';

/** From a group's id to its commits at the last scan. */
export type EarlierCommits = (group: string) => readonly Commit[];

interface Wanted {
  id: string;
  /** Null asks for every topic. */
  topics: ValueOf<typeof wantedTopics>;
}

interface Fetched {
  topics: FetchedCommits;
  error: number;
}

const wantedTopics = nullableArray(struct({ name: string, partitions: array(int32) }));

export const OffsetFetchOne: Api<Wanted & { requireStable: boolean }, Fetched> = defineApi({
  name: 'OffsetFetch',
  key: 9,
  versions: [3, 7],
  flexibleFrom: 6,
  request: { id: string, topics: wantedTopics, requireStable: since(7, boolean, false) },
  response: {
    throttleMs: int32,
    topics: readOnly((dialect) => (reader) => readFetchedCommits(reader, dialect, [])),
    error: int16,
  },
});

export function offsetFetchMany(
  earlier: EarlierCommits,
): Api<
  { groups: readonly Wanted[]; requireStable: boolean },
  { groups: readonly (Fetched & { id: string })[] }
> {
  const group = readOnly((dialect) => {
    const readId = string.reader(dialect);
    return (reader) => {
      const id = readId(reader);
      const row = { id, topics: readFetchedCommits(reader, dialect, earlier(id)), error: reader.int16() };
      reader.skipTaggedFields();
      return row;
    };
  });
  return defineApi({
    name: 'OffsetFetch',
    key: 9,
    versions: [8, 8],
    flexibleFrom: 6,
    request: { groups: structs({ id: string, topics: wantedTopics }), requireStable: boolean },
    response: { throttleMs: int32, groups: array(group) },
  });
}

export const OffsetFetchMany = offsetFetchMany(() => []);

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
