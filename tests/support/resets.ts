import { applyPlan, createPlan, getPlan } from '../../lib/api/plans';
import type { PlanView } from '../../lib/resets/plan/view';
import type { PlanRequestInput } from '../../lib/resets/plan/request';
import { uniqueName, type KafkaFixture } from './kafka';
import { configFile, type TestServer } from './offsetscope';

export const T0 = Date.parse('2024-03-04T09:00:00Z');
export const MINUTE = 60_000;

/** A writable cluster named `default`, whose guards do not keep a test waiting. */
export function writableConfig(bootstrap: string, guards: object = {}, more: object = {}): string {
  const cluster = { name: 'default', bootstrapServers: bootstrap.split(','), allowWrites: true };
  return configFile({ clusters: [{ ...cluster, guards: { quietPeriod: '200ms', ...guards } }], ...more });
}

/** Each partition holds offsets `start` to 99, and offset n was written n minutes after T0. */
export async function seedTopic(kafka: KafkaFixture, { partitions = 1, start = 0 } = {}): Promise<string> {
  const topic = await kafka.createTopic('orders', { partitions, config: { 'retention.ms': -1 } });
  for (let partition = 0; partition < partitions; partition++) {
    await kafka.produce(topic, 100, { partition, timestamp: (index) => T0 + index * MINUTE });
    if (start > 0) await kafka.deleteRecords(topic, start, partition);
  }
  return topic;
}

/** One offset for each partition; null leaves it without a commit. */
export async function seedGroup(
  kafka: KafkaFixture,
  topic: string,
  offsets: (number | null)[],
  group = uniqueName('billing'),
) {
  await kafka.commit(
    group,
    offsets.flatMap((offset, partition) => (offset === null ? [] : { topic, partition, offset })),
  );
  return group;
}

/** What Kafka holds, as `seedGroup` takes it but without trailing nulls. */
export async function offsetsOf(kafka: KafkaFixture, group: string): Promise<(number | null)[]> {
  const offsets: number[] = [];
  for (const { partition, offset } of await kafka.commits(group)) offsets[partition] = Number(offset);
  return Array.from(offsets, (offset) => offset ?? null);
}

export const codes = (notices: { code: string }[]) => notices.map(({ code }) => code);

export function plansOn(server: () => TestServer) {
  const cluster = 'default';
  const preview = (body: PlanRequestInput) => server().api(createPlan, { cluster, body });
  const apply = ({ id, group }: PlanView, body: object = {}) =>
    server().api(applyPlan, { cluster, id, body: { confirm: group, ...body } });
  return {
    preview,
    apply,
    reset: async (body: PlanRequestInput) => apply(await preview(body)),
    get: ({ id }: PlanView) => server().api(getPlan, { cluster, id }),
  };
}
