import { formatSnapshotFile } from '../../lib/recordings/snapshot-file';
import { NO_KNOWLEDGE, type Knowledge } from '../../lib/model/knowledge';
import { UNDECLARED, type Profile } from '../../lib/model/profile';
import type {
  Commit,
  GroupState,
  Member,
  PartitionLog,
  Snapshot,
  TopicState,
} from '../../lib/model/snapshot';
import { kindOf } from '../../lib/sources/kinds';
import { scratchFile } from './offsetscope';

type Offset = number | bigint;
type LogSpec = [logStart: Offset, end: Offset] | Partial<PartitionLog>;

/** `aTopic('orders', [[700, 1000], [0, 50]])` has two partitions, each given as log start and end. */
export function aTopic(name: string, logs: LogSpec[], rest: Partial<TopicState> = {}): TopicState {
  const partitions = logs.map((log, partition) => ({
    ...{ partition, leader: 1, leaderEpoch: 0, logStart: null, end: null, lastStable: null, problem: null },
    ...(Array.isArray(log)
      ? { logStart: BigInt(log[0]), end: BigInt(log[1]), lastStable: BigInt(log[1]) }
      : log),
  }));
  return { name, id: null, internal: false, partitions, retention: null, problem: null, ...rest };
}

/** `aGroup('billing', { orders: [100, null] })` has committed 100 on orders-0 and nothing on orders-1. */
export function aGroup(
  id: string,
  offsets: Record<string, (Offset | null)[]> = {},
  rest: Partial<GroupState> = {},
): GroupState {
  const commits = Object.entries(offsets).flatMap(([topic, byPartition]) =>
    byPartition.flatMap((offset, partition): Commit[] =>
      offset === null ? [] : [{ topic, partition, offset: BigInt(offset), leaderEpoch: null, metadata: '' }],
    ),
  );
  const reported = {
    ...{ id, state: rest.members?.length ? 'Stable' : 'Empty', type: 'classic', protocolType: 'consumer' },
    ...{ assignor: null, coordinator: 1, members: [], commits, problem: null, ...rest },
  };
  return { ...kindOf(reported).withTraits(reported), ...rest };
}

/** A member that subscribes to the topics of which it holds partitions. */
export function aMember(
  id: string,
  holds: Record<string, number[]> = {},
  rest: Partial<Member> = {},
): Member {
  return {
    ...{ id, instanceId: null, clientId: id, host: '/192.0.2.1', subscribedPattern: null },
    subscribedTopics: Object.keys(holds),
    assignment: Object.entries(holds).map(([topic, partitions]) => ({ topic, partitions })),
    ...rest,
  };
}

export function aSnapshot(
  topics: TopicState[],
  groups: GroupState[],
  rest: Partial<Snapshot> = {},
): Snapshot {
  return {
    scannedAt: Date.UTC(2026, 2, 4, 9),
    clusterId: 'test-cluster',
    brokers: [{ id: 1, host: '127.0.0.1', port: 9092 }],
    settings: {
      offsetsRetentionMs: 604_800_000,
      offsetsRetentionCheckMs: 600_000,
      logRetentionCheckMs: 300_000,
    },
    topics: new Map(topics.map((topic) => [topic.name, topic])),
    groups: new Map(groups.map((group) => [group.id, group])),
    problems: [],
    ...rest,
  };
}

/** Every group has this profile. */
export function knowing(profile: Partial<Profile> = {}): Knowledge {
  const byGlob = [{ glob: '*', profile: { ...UNDECLARED, ...profile } }];
  return { ...NO_KNOWLEDGE, profiles: { byId: new Map(), byGlob } };
}

/** The path of a file for `--from`. */
export function snapshotFile(snapshot: Snapshot, profiles: Record<string, Profile> = {}): string {
  const text = formatSnapshotFile({ cluster: 'test', snapshot, profiles: new Map(Object.entries(profiles)) });
  return scratchFile('snapshot.json', text);
}
