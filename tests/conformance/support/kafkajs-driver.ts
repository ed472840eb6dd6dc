import { createRequire } from 'node:module';
import kafkajs from 'kafkajs';
import { RealConsumer, type ConsumerOptions } from '../../support/consumers/consumer';
import type { Driver } from '../../support/consumers/driver';

const CLEAN_FETCHES_WHEN_IDLE = 2;

/** The kafkajs consumer as applications use it, in this process. */
export class KafkajsDriver implements Driver {
  private readonly consumers: RealConsumer[] = [];

  constructor(private readonly bootstrap: string) {}

  async version(): Promise<string> {
    return createRequire(import.meta.url)('kafkajs/package.json').version;
  }

  async start({ group, topics = [], pattern, policy, isolation }: ConsumerOptions): Promise<RealConsumer> {
    // One partition out of range fails the whole fetch, and kafkajs says so only in its log.
    let cleanFetches = 0;
    const kafka = new kafkajs.Kafka({
      brokers: [this.bootstrap],
      connectionTimeout: 30_000,
      logLevel: kafkajs.logLevel.ERROR,
      logCreator: () => () => (cleanFetches = 0),
    });
    const consumer = kafka.consumer({
      groupId: group,
      maxWaitTimeInMs: 200,
      allowAutoTopicCreation: false,
      ...(isolation && { readUncommitted: isolation === 'read_uncommitted' }),
    });
    const real = new RealConsumer(
      () => void consumer.disconnect().finally(() => real.record({ stopped: true })),
    );
    this.consumers.push(real);

    consumer.on(consumer.events.CRASH, ({ payload }) => real.record({ crashed: payload.error.message }));
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      const held = Object.entries(payload.memberAssignment);
      cleanFetches = 0;
      real.record({ assigned: held.flatMap(([topic, numbers]) => numbers.map((n) => `${topic}-${n}`)) });
    });
    consumer.on(consumer.events.FETCH, () => {
      if (++cleanFetches <= CLEAN_FETCHES_WHEN_IDLE) return;
      for (const partition of real.assignment) real.record({ partition, idle: true });
    });
    await consumer.connect();
    await consumer.subscribe({
      topics: pattern ? [new RegExp(pattern)] : [...topics],
      ...(policy && { fromBeginning: policy === 'earliest' }),
    });
    await consumer.run({
      autoCommit: false,
      eachMessage: async ({ topic, partition, message: { offset } }) =>
        real.record({ partition: `${topic}-${partition}`, first: offset, last: offset, count: 1 }),
    });
    return real;
  }

  async close(): Promise<void> {
    await Promise.all(this.consumers.map((consumer) => consumer.stop()));
  }
}
