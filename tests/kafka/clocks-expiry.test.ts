// These wait out a real expiry, so they run side by side on a broker that keeps commits for one minute.
import { afterAll, beforeAll, describe, it } from 'vitest';
import { getGroup, listFindings } from '@/lib/api/groups';
import { applyPlan, createPlan } from '@/lib/api/plans';
import type { ExpiryDue } from '@/lib/monitor/clocks/clocks';
import { startKafka, type KafkaCluster } from '../../dev/kafka/cluster';
import { JavaConsumers } from '../support/consumers/java';
import { eventually, KafkaFixture } from '../support/kafka';
import { configFile, startServer, type TestServer } from '../support/offsetscope';

const [RETENTION_MS, SWEEP_MS] = [60_000, 1000];
/** A busy machine runs the broker's sweep late. */
const SLACK_MS = 10_000;
const path = { cluster: 'test' };

let cluster: KafkaCluster;
let kafka: KafkaFixture;
let java: JavaConsumers;
let server: TestServer;
/** Does not read `__consumer_offsets`. */
let blind: TestServer;

beforeAll(async () => {
  const properties = { 'offsets.retention.minutes': 1, 'offsets.retention.check.interval.ms': SWEEP_MS };
  cluster = await startKafka({ properties });
  [kafka, java] = [new KafkaFixture(cluster.bootstrap), new JavaConsumers(cluster.bootstrap)];
  const serve = (budget: object) => {
    const settings = { name: 'test', bootstrapServers: [cluster.bootstrap], allowWrites: true };
    const rest = {
      guards: { quietPeriod: '1s' },
      profiles: [{ groups: '*', policy: 'latest' }],
      watch: { budget },
    };
    return startServer(['--config', configFile({ clusters: [{ ...settings, ...rest }] })]);
  };
  [server, blind] = await Promise.all([serve({}), serve({ commitLogRequests: 0 })]);
});
afterAll(async () => {
  await Promise.all([server?.stop(), blind?.stop(), java?.close(), kafka?.close()]);
  await cluster?.stop();
});

const viewOf = async (on: TestServer, id: string) =>
  (await on.api(getGroup, { ...path, query: { id } })).group;

function findingOf(group: string, kind: string) {
  return eventually(async () => {
    const { findings } = await server.api(listFindings, { ...path, query: {} });
    return findings.find((finding) => finding.group === group && finding.kind === kind) ?? false;
  }) as Promise<Awaited<ReturnType<typeof viewOf>>['findings'][number]>;
}

function expiryOf(on: TestServer, group: string, wanted: (expiry: ExpiryDue) => boolean) {
  return eventually(async () => {
    const { expiry } = (await viewOf(on, group)).clocks!;
    return expiry.status === 'due' && wanted(expiry) && expiry;
  }) as Promise<ExpiryDue>;
}

/** The commits went between these two times. */
async function realExpiry(group: string) {
  let after = 0;
  await eventually(async () => {
    const asked = Date.now();
    if ((await kafka.commits(group)).length === 0) return true;
    after = asked;
    return false;
  });
  return { after, by: Date.now() };
}

describe.concurrent('commit expiry', { timeout: 360_000 }, () => {
  it.for([
    ['classic', 'empty'],
    ['consumer', 'commit'],
  ] as const)('of a group of type %s comes when we said', async ([protocol, countsFrom], { expect }) => {
    const [topic, group] = [await kafka.createTopic('orders'), `stops-${protocol}`];
    await kafka.produce(topic, 7000);
    const options = { group, topics: [topic], protocol };
    const reader = await java.start({ ...options, policy: 'earliest', autoCommit: true });
    await eventually(async () => (await kafka.committedOffsets(group))[`${topic}-0`] === 7000n);
    // A member that commits nothing stays on, so that the two rules give times well apart.
    const lingerer = await java.start(options);
    await eventually(async () => (await viewOf(server, group)).members.length === 2);
    await reader.stop();
    const committedBy = Date.now();
    await eventually(async () => {
      const { scannedAt } = await blind.api(getGroup, { ...path, query: { id: group } });
      return Date.parse(scannedAt) > committedBy + 15_000;
    });
    await lingerer.stop();
    await kafka.produce(topic, 400);

    const said = await expiryOf(server, group, ({ exact, skipsUnread }) => exact && skipsUnread === 400n);
    const bound = await expiryOf(blind, group, () => true);
    const [warning, real] = await Promise.all([findingOf(group, 'commits-expiring'), realExpiry(group)]);
    const at = Date.parse(said.at!);
    expect(said.countsFrom).toBe(countsFrom);
    expect(at > committedBy + RETENTION_MS).toBe(countsFrom === 'empty');
    expect(warning).toMatchObject({
      dueAt: said.at,
      detail: expect.stringContaining('skips up to 400 unread'),
    });
    expect(real.by).toBeGreaterThanOrEqual(at);
    expect(real.after).toBeLessThanOrEqual(at + SWEEP_MS + SLACK_MS);
    expect(bound.exact).toBe(false);
    expect(Date.parse(bound.at!)).toBeLessThanOrEqual(at);
    expect(Date.parse(bound.by)).toBeGreaterThanOrEqual(at - SWEEP_MS - SLACK_MS);

    expect((await findingOf(group, 'commits-vanished')).evidence.records).toBe(400n);
    const restarted = await java.start({ ...options, policy: 'latest', autoCommit: true });
    expect(await findingOf(group, 'skipped')).toMatchObject({ lost: 400n });
    expect(restarted.progress[`${topic}-0`]?.count ?? 0).toBe(0);
  });

  it('counts a committed transaction and not an aborted one, and the commits can be restored', async ({
    expect,
  }) => {
    const [topic, group] = [await kafka.createTopic('orders'), 'transacts'];
    await kafka.produce(topic, 100);
    // kafkajs does not wait for a coordinator that is still loading.
    await kafka.commits(group);
    const producer = kafka.kafka.producer({ transactionalId: group, maxInFlightRequests: 1 });
    await producer.connect();
    const transact = async (offset: string, how: 'commit' | 'abort') => {
      const transaction = await producer.transaction();
      await transaction.sendOffsets({
        consumerGroupId: group,
        topics: [{ topic, partitions: [{ partition: 0, offset }] }],
      });
      await transaction[how]();
    };
    await transact('60', 'commit');
    const before = await expiryOf(server, group, ({ exact }) => exact);
    await transact('90', 'abort');
    await producer.disconnect();
    const abortedBy = Date.now();
    await eventually(
      async () =>
        Date.parse((await server.api(getGroup, { ...path, query: { id: group } })).scannedAt) >
        abortedBy + 3000,
    );
    const said = await expiryOf(server, group, ({ exact }) => exact);
    expect(said.at).toBe(before.at);
    expect((await realExpiry(group)).by).toBeGreaterThanOrEqual(Date.parse(said.at!));

    const { action } = await findingOf(group, 'commits-vanished');
    expect(action?.params).toMatchObject({ group, topic: [`${topic}:0`], mode: 'history' });
    const to = { mode: 'history', time: String(action!.params.value) } as const;
    const body = { group, topics: [{ topic, partitions: [0] }], to, createGroup: true };
    const plan = await server.api(createPlan, { ...path, body });
    await server.api(applyPlan, { ...path, id: plan.id, body: { confirm: group } });
    expect(await kafka.committedOffsets(group)).toEqual({ [`${topic}-0`]: 60n });
    await eventually(async () => (await viewOf(server, group)).findings.length === 0);
  });
});
