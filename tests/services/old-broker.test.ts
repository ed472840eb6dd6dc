import { afterAll, beforeAll, expect, it } from 'vitest';
import { startKafka, type KafkaCluster } from '@/dev/kafka/cluster';
import { KafkaFixture } from '../support/kafka';
import { connect } from '../support/kafka-client';

const T0 = Date.now() - 60_000;

let cluster: KafkaCluster;
let kafka: KafkaFixture;
let topic: string;

beforeAll(async () => {
  cluster = await startKafka({ version: '2.8.2', onProgress: console.error });
  kafka = new KafkaFixture(cluster.bootstrap);
  topic = await kafka.createTopic('orders', { partitions: 2 });
  await kafka.produce(topic, 100, { timestamp: (index) => T0 + index });
  await kafka.deleteRecords(topic, 30);
});

afterAll(async () => {
  await kafka?.close();
  await cluster?.stop();
});

it('scans Kafka 2.8', async () => {
  await kafka.commit('stopped', [{ topic, partition: 0, offset: 800, leaderEpoch: 0, metadata: 'm' }]);
  await kafka.startConsumer('live', [topic], { autoCommit: false });
  const client = connect(cluster.bootstrap);
  for (const scope of [{}, { groups: ['live', 'stopped', 'ghost'] }]) {
    const { groups, topics, settings, problems } = await client.scan(scope);
    expect([...groups.values()]).toMatchObject([
      {
        id: 'live',
        state: 'Stable',
        type: 'classic',
        members: [{ assignment: [{ topic, partitions: [0, 1] }] }],
      },
      {
        id: 'stopped',
        state: 'Empty',
        commits: [{ offset: 800n, leaderEpoch: 0, metadata: 'm', epochEnd: 100n }],
      },
    ]);
    expect(topics.get(topic)).toMatchObject({
      partitions: [{ logStart: 30n, end: 100n, lastStable: 100n }, { end: 0n }],
      retention: { deletes: true, ms: 604_800_000 },
    });
    expect([settings.offsetsRetentionMs, problems]).toEqual([604_800_000, []]);
  }
});

it('looks up records and writes offsets on Kafka 2.8', async () => {
  const client = connect(cluster.bootstrap);
  const place = { topic, partition: 0 };
  const found = [{ value: { offset: 50n, timestamp: T0 + 50 } }];
  expect(await client.offsetsForTimes([{ ...place, time: T0 + 50 }])).toMatchObject(found);
  expect(await client.recordTimes([{ ...place, offset: 50n }])).toMatchObject(found);
  expect(await client.partitionSizes([place])).toMatchObject([
    { value: expect.toSatisfy((size) => size > 1000) },
  ]);

  const commits = [0, 1].map((partition) => ({ topic, partition, offset: 42n, metadata: '' }));
  expect(await client.commitOffsets('moved', commits)).toMatchObject([
    { rejection: null },
    { rejection: null },
  ]);
  expect(await client.deleteOffsets('moved', [place])).toMatchObject([{ rejection: null }]);
  expect(await kafka.committedOffsets('moved')).toEqual({ [`${topic}-1`]: 42n });
  expect(await client.deleteGroup('moved')).toBeNull();
  expect(await kafka.commits('moved')).toEqual([]);
});
