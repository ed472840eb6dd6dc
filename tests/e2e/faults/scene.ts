import { setTimeout as sleep } from 'node:timers/promises';
import { startKafka } from '../../../dev/kafka/cluster';
import { OFFSETS_TOPIC, offsetsPartitionOf } from '../../../lib/kafka/offsets-topic';
import { eventually, KafkaFixture, uniqueName } from '../../support/kafka';
import { startRelay, type ProxyHooks, type RelayedRequest } from '../../support/kafka-relay';

export const BROKERS = [1, 2, 3];
export const END = 20_000;
export const COMMITTED = 18_800;

const others = (broker: number) => BROKERS.filter((id) => id !== broker);

/** One name for each partition of __consumer_offsets, so that every broker can be given a group. */
const onEachPartition = (prefix: string) =>
  [0, 1, 2].map((partition) =>
    [...'abcdef']
      .map((letter) => `${prefix}-${letter}`)
      .find((id) => offsetsPartitionOf(id, 3) === partition)!,
  );

/** At COMMITTED on each partition of `orders`, which every broker has a copy of. */
export const STOPPED = onEachPartition('billing');
/** They keep committing on a topic of their own, always forward and never near its end. */
export const MOVING = onEachPartition('reader');
/** At COMMITTED on each partition of `scratch`: one on each broker, with no other copy. */
export const EXPOSED = 'scratch-reader';

type Matcher = (apiKey: number, request: RelayedRequest) => boolean;
type Action = () => Promise<unknown>;

/** Holds the first request that matches until `action` is done, and resolves then. */
function holdFirst(hooks: ProxyHooks, matches: Matcher, action: Action) {
  return new Promise((resolve, reject) => {
    hooks.beforeRequest = (apiKey, request) => {
      if (!matches(apiKey, request)) return undefined;
      const done = action().then(resolve, reject);
      // Its like, sent to other brokers or again, waits too.
      hooks.beforeRequest = (...next) => (matches(...next) ? done : undefined);
      return done;
    };
  });
}

export type Scene = Awaited<ReturnType<typeof startScene>>;

/** Three brokers behind a relay. The tests' own clients go round it. */
export async function startScene() {
  const cluster = await startKafka({ brokers: 3, properties: { 'offsets.topic.num.partitions': 3 } });
  const hooks: ProxyHooks = {};
  const relay = await startRelay(cluster.bootstrap, hooks);
  const relays = [relay];
  const kafka = new KafkaFixture(cluster.bootstrap);
  await eventually(async () => (await (await kafka.admin()).describeCluster()).brokers.length === 3);

  async function seedTopic(prefix: string, replicas: number[][]) {
    const topic = await kafka.createTopic(prefix, { replicas, config: { 'retention.ms': -1 } });
    for (const partition of replicas.keys()) await kafka.produce(topic, END, { partition, value: () => '' });
    return topic;
  }
  const commitAll = (group: string, topic: string) =>
    kafka.commit(
      group,
      [0, 1, 2].map((partition) => ({ topic, partition, offset: COMMITTED })),
    );
  const everywhere = BROKERS.map((id) => [id, ...others(id)]);
  const orders = await seedTopic('orders', everywhere);
  const scratch = await seedTopic(
    'scratch',
    BROKERS.map((id) => [id]),
  );
  for (const group of STOPPED) await commitAll(group, orders);
  await commitAll(EXPOSED, scratch);

  const readings = await seedTopic('readings', [BROKERS]);
  let committing = true;
  const committers = MOVING.map(async (group) => {
    const own = new KafkaFixture(cluster.bootstrap, { retry: { retries: 0 } });
    for (let offset = 1; committing; offset++) {
      await own.raw.commit(group, [{ topic: readings, partition: 0, offset }]).catch(() => own.raw.close());
      await sleep(250);
    }
    await own.close();
  });
  for (const group of MOVING) await eventually(async () => (await kafka.commits(group)).length > 0);

  /** With a new client, since kafkajs holds on to brokers that have gone. */
  async function asAdmin<Result>(use: (kafka: KafkaFixture) => Promise<Result>) {
    const fresh = new KafkaFixture(cluster.bootstrap);
    return use(fresh).finally(() => fresh.close());
  }
  const partitionsOf = async (client: KafkaFixture, topic: string) =>
    (await (await client.admin()).fetchTopicMetadata({ topics: [topic] })).topics[0]!.partitions;
  const homeOf = async (client: KafkaFixture, group: string) =>
    (await partitionsOf(client, OFFSETS_TOPIC)).find(
      ({ partitionId }) => partitionId === offsetsPartitionOf(group, 3),
    )!;

  return {
    cluster,
    relay,
    /** Through the relay, from the last broker to the first. */
    bootstrap: relay.address.split(',').reverse().join(),
    hooks,
    orders,
    asAdmin,
    coordinatorOf: (group: string) => asAdmin(async (client) => (await homeOf(client, group)).leader),

    /** Hands the group's partition of __consumer_offsets to a broker, and waits until that serves the group. */
    moveCoordinator: (group: string, to: number) =>
      asAdmin(async (client) => {
        const { partitionId: partition, leader } = await homeOf(client, group);
        const assign = async (replicas: number[]) => {
          const topics = [{ topic: OFFSETS_TOPIC, partitionAssignment: [{ partition, replicas }] }];
          await eventually(async () => (await client.admin()).alterPartitionReassignments({ topics }));
          await eventually(async () => {
            const home = await homeOf(client, group);
            return home.leader === to && home.isr.length === replicas.length;
          });
        };
        if (leader === to) return;
        await assign([to, ...others(to).filter((id) => id !== leader)]);
        await assign([to, ...others(to)]);
        await client.commits(group);
      }),

    untilInSync: () =>
      eventually(() =>
        asAdmin(async (client) => {
          const all = await Promise.all(
            [OFFSETS_TOPIC, orders, readings].map((t) => partitionsOf(client, t)),
          );
          return all.flat().every(({ isr }) => isr.length === 3);
        }),
      ),

    during: (matches: Matcher, action: Action) => holdFirst(hooks, matches, action),

    /** The same in a relay that no other client uses. */
    async ownRelay(matches: Matcher, action: Action) {
      const ownHooks: ProxyHooks = {};
      const own = await startRelay(cluster.bootstrap, ownHooks);
      relays.push(own);
      return { address: own.address, held: holdFirst(ownHooks, matches, action) };
    },

    /** A group like the stopped ones, which is also 40 behind on a topic of its own. */
    onDoomedTopic: () =>
      asAdmin(async (client) => {
        const [group, topic] = [uniqueName('doomed-reader'), await client.createTopic('doomed')];
        await client.produce(topic, 100);
        await commitAll(group, orders);
        await client.commit(group, [{ topic, partition: 0, offset: 60 }]);
        return [group, topic] as const;
      }),

    async stop() {
      committing = false;
      for (const each of relays) each.close();
      await kafka.close();
      await cluster.stop();
      await Promise.all(committers);
    },
  };
}
