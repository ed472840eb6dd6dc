import { Failure } from '@/lib/errors';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { refusingClient } from '@/lib/kafka/refusing-client';
import { mergeProfiles, UNDECLARED, type Profile } from '@/lib/model/profile';
import type { Snapshot } from '@/lib/model/snapshot';
import { historyOf } from '@/lib/monitor/history/tables/history';
import { ProfileStore } from '@/lib/profiles/table';
import type { ResetCluster, ResetContext } from '@/lib/resets/context';
import { READ_ONLY_RECORDING, rulesOf } from '@/lib/resets/rules';
import { exactExpiryReader } from '@/lib/sources/consumer-groups/resets/expiry';
import { consumerGroupKeeper } from '@/lib/sources/consumer-groups/resets/keeper';
import { projectionKeeper } from '@/lib/sources/projections/resets/keeper';
import { clusterKey } from '@/lib/store/cluster-key';
import { sealsOf } from '@/lib/store/seals';
import type { Store } from '@/lib/store/store';
import type { Cluster } from './cluster';
import { clusterNamed, type Runtime } from './runtime';

const keepers = new WeakMap<object, ResetCluster['keeperOf']>();

function declared({ query }: Cluster, snapshot: Snapshot, group: string): Promise<Profile> {
  return query.profileOf(group, snapshot.clusterId);
}

function keepersOf(cluster: Cluster, client: ClusterClient, store: Store): ResetCluster['keeperOf'] {
  const live = cluster.source === 'live' ? cluster : null;
  const ofGroup = consumerGroupKeeper({
    client,
    historyOf: ({ clusterId }) => historyOf(store, clusterId, cluster.name),
    profileOf: (snapshot, group) => declared(cluster, snapshot, group),
    exactExpiry: live
      ? exactExpiryReader(client, live.config.watch.budget, () => live.query.within(null))
      : async () => null,
  });
  const ofProjection = projectionKeeper(live?.projectionStores ?? null, ofGroup);
  return (snapshot, group) => ofProjection(snapshot, group) ?? ofGroup(snapshot);
}

function resetCluster(cluster: Cluster, store: Store): ResetCluster {
  const { name, collector } = cluster;
  const live = cluster.source === 'live' ? cluster : null;
  const client = live?.client ?? {
    ...refusingClient(
      () =>
        new Failure(
          'forbidden',
          'read-only',
          'This is a recording, so it is read-only. Connect to the cluster.',
        ),
    ),
    scan: async () => (await cluster.query.within(null).afresh()).snapshot,
  };
  const keeperOf = keepers.get(live?.client ?? collector) ?? keepersOf(cluster, client, store);
  keepers.set(live?.client ?? collector, keeperOf);
  const flags = live?.config.configured
    ? ['--cluster', name]
    : ['--bootstrap-server', live?.config.connection.bootstrapServers.join() ?? ''];
  return {
    name,
    rules: live ? rulesOf(live.config) : READ_ONLY_RECORDING,
    flags: live ? flags : [],
    client,
    scan: (scope) => client.scan(scope),
    keeperOf,
    async carryProfile(snapshot, from, group, user) {
      const profiles = new ProfileStore(store, clusterKey(snapshot.clusterId, name));
      const profile = mergeProfiles([
        await declared(cluster, snapshot, from),
        (await profiles.get(group)).profile ?? {},
      ]);
      if (profile !== UNDECLARED) await profiles.save({ group, profile, user });
    },
    // Not awaited: a full scan may take longer than the answer should.
    onWrite: () => void collector.refresh(),
  };
}

export function resetsOf({ runtime, cluster }: { runtime: Runtime; cluster: Cluster }): ResetContext {
  const { store, config } = runtime;
  return {
    store,
    seals: sealsOf(store, config.dataDir),
    cluster: resetCluster(cluster, store),
    clusterNamed: (name) => resetCluster(clusterNamed(runtime, name), store),
  };
}
