import { ConsumerOffsetsReader } from '@/lib/monitor/probes/consumer-offsets-reader';
import { Failure } from '@/lib/errors';
import { OFFSETS_TOPIC } from '@/lib/kafka/offsets-topic';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { countsFrom } from '@/lib/monitor/clocks/expiry';
import type { Reading } from './plan/record';
import type { Cluster, LiveCluster } from '@/lib/runtime/cluster';

/** A command reads `__consumer_offsets` once for all its plans. Reads of one log must not overlap. */
const commitLogs = new WeakMap<ClusterClient, { log: ConsumerOffsetsReader; turn: Promise<unknown> }>();

function loggedEmptySince({ client, config }: LiveCluster, group: string): Promise<number | null> {
  const shared = commitLogs.get(client) ?? {
    log: new ConsumerOffsetsReader(client, config.watch.budget),
    turn: Promise.resolve(),
  };
  commitLogs.set(client, shared);
  const answer = shared.turn.then(async () => {
    try {
      const snapshot = await client.scan({ groups: [], alsoTopics: (topic) => topic === OFFSETS_TOPIC });
      await shared.log.read([group], snapshot);
      const times = shared.log.timesOf(group, snapshot);
      return times?.current ? times.emptySince : null;
    } catch (error) {
      // The check falls back on a bound, and says that it is one.
      if (error instanceof Failure) return null;
      throw error;
    }
  });
  shared.turn = answer;
  return answer;
}

/** When an Empty classic group's commits expire, which a reset does not change. Null unless it is known exactly. */
export async function exactExpiry(cluster: Cluster, { group, snapshot }: Reading): Promise<number | null> {
  const retention = snapshot.settings.offsetsRetentionMs;
  if (cluster.source !== 'live' || retention === null) return null;
  if (!group || group.projection || countsFrom(group) !== 'empty') return null;
  const { latest, health } = cluster.collector;
  if (!latest) {
    const since = await loggedEmptySince(cluster, group.id);
    return since === null ? null : since + retention;
  }
  const clock = health.status === 'stale' ? undefined : latest.groups.get(group.id)?.clocks?.expiry;
  const isExact = clock?.status === 'due' && clock.exact && clock.countsFrom === 'empty';
  return isExact && clock.at !== null ? Date.parse(clock.at) : null;
}
