import type { ClusterClient } from '@/lib/kafka/cluster-client';
import type { Snapshot, TopicState } from '@/lib/model/snapshot';

/** From a `by_duration` policy's milliseconds to the topics that are read under it. */
export type Durations = ReadonlyMap<number, ReadonlySet<string>>;

/**
 * Fills in `PartitionLog.firstWithin` where it is missing. A lookup that fails leaves it missing, and so
 * the forecast unknown. It reads uncommitted: the forecast applies each group's isolation level.
 */
export async function withFirstWithin(
  snapshot: Snapshot,
  client: ClusterClient,
  durations: Durations,
): Promise<Snapshot> {
  if (durations.size === 0) return snapshot;
  const topics = new Map(snapshot.topics);
  // One request cannot ask about a partition twice, so each duration has its own.
  const lookUp = async (durationMs: number, names: ReadonlySet<string>): Promise<void> => {
    // A negative time would be one of Kafka's sentinels.
    const time = Math.max(snapshot.scannedAt - durationMs, 0);
    const lookups = [...names].flatMap((topic) =>
      (topics.get(topic)?.partitions ?? [])
        .filter(({ problem, firstWithin }) => problem === null && !firstWithin?.has(durationMs))
        .map(({ partition }) => ({ topic, partition, time })),
    );
    if (lookups.length === 0) return;
    const found = new Map<string, Map<number, bigint | null>>();
    for (const result of await client.offsetsForTimes(lookups, 'read_uncommitted').catch(() => [])) {
      if (result.problem) continue;
      const offsets = found.get(result.topic) ?? new Map<number, bigint | null>();
      found.set(result.topic, offsets.set(result.partition, result.value?.offset ?? null));
    }
    for (const [name, offsets] of found) {
      const topic = topics.get(name);
      if (topic) topics.set(name, withOffsets(topic, durationMs, offsets));
    }
  };
  await Promise.all([...durations].map(([durationMs, names]) => lookUp(durationMs, names)));
  return { ...snapshot, topics };
}

function withOffsets(
  topic: TopicState,
  durationMs: number,
  offsets: ReadonlyMap<number, bigint | null>,
): TopicState {
  const partitions = topic.partitions.map((log) => {
    const offset = offsets.get(log.partition);
    return offset === undefined
      ? log
      : { ...log, firstWithin: new Map(log.firstWithin).set(durationMs, offset) };
  });
  return { ...topic, partitions };
}
