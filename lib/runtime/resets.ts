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

function keepersOf(cluster: Cluster, store: Store): ResetCluster['keeperOf'] {
  const { can, client, config, query, projectionStores } = cluster;
  const ofGroup = consumerGroupKeeper({
    client,
    historyOf: ({ clusterId }) => historyOf(store, clusterId, cluster.name),
    profileOf: (snapshot, group) => declared(cluster, snapshot, group),
    exactExpiry: can.askBrokers
      ? exactExpiryReader(client, config.watch.budget, () => query.within(null))
      : async () => null,
  });
  const ofProjection = projectionKeeper(can.askBrokers ? projectionStores : null, ofGroup);
  return (snapshot, group) => ofProjection(snapshot, group) ?? ofGroup(snapshot);
}

function resetCluster(cluster: Cluster, store: Store): ResetCluster {
  const { name, can, client, config, collector } = cluster;
  const keeperOf = keepers.get(client) ?? keepersOf(cluster, store);
  keepers.set(client, keeperOf);
  const flags = config.configured
    ? ['--cluster', name]
    : ['--bootstrap-server', config.connection.bootstrapServers.join()];
  return {
    name,
    rules: can.reset ? rulesOf(config) : READ_ONLY_RECORDING,
    flags: can.reset ? flags : [],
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
