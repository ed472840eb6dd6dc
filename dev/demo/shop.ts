import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, {
  type Admin,
  type Consumer,
  type ConsumerRunConfig,
  type ConsumerSubscribeTopic,
  type Kafka,
  type Message,
  type Producer,
} from 'kafkajs';
import { backlogOf, TOPIC_NAMES, TOPICS, type TopicName } from './topics';

/** Created once the seeding is complete, so that a restart can tell the demo's broker from anyone else's. */
const SEEDED_TOPIC = 'offsetscope-demo';
const BATCH = 500;

// Left alone, every idle kafkajs connection re-arms a zero timer for ever.
const queue = createRequire(import.meta.url)('kafkajs/src/network/requestQueue').prototype;
const scheduleCheck = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function (): void {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

/** The demo's topics and producers on one broker. */
export class Shop {
  readonly admin: Admin;
  readonly producer: Producer;
  private serial = 100_000;

  constructor(
    readonly bootstrap: string,
    /** False when the broker runs elsewhere, so that Kafka's tools may not be here. */
    readonly hasJava: boolean,
  ) {
    const client = this.client('shop');
    this.admin = client.admin();
    this.producer = client.producer({
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      allowAutoTopicCreation: false,
    });
  }

  client(clientId: string): Kafka {
    return new kafkajs.Kafka({
      clientId,
      brokers: this.bootstrap.split(','),
      logLevel: kafkajs.logLevel.NOTHING,
      connectionTimeout: 10_000,
      retry: { retries: 20, initialRetryTime: 100, maxRetryTime: 2000 },
    });
  }

  /** Whether the shop is there already. Throws for a broker that has topics of its own. */
  async connect(): Promise<'empty' | 'seeded'> {
    await Promise.all([this.admin.connect(), this.producer.connect()]);
    const topics = (await this.admin.listTopics()).filter((name) => !name.startsWith('__'));
    if (topics.includes(SEEDED_TOPIC)) return 'seeded';
    if (topics.length === 0) return 'empty';
    throw new Error(
      `The demo writes topics and groups, so it needs an empty broker, but ${this.bootstrap} has topics such as ${topics[0]}. ` +
        'To look at that cluster, run `npx offsetscope serve --bootstrap-server` with its address.',
    );
  }

  async createTopics(): Promise<void> {
    const topics = TOPIC_NAMES.map((topic) => ({
      topic,
      numPartitions: TOPICS[topic].partitions,
      configEntries: Object.entries(TOPICS[topic].config).map(([name, value]) => ({
        name,
        value: String(value),
      })),
    }));
    await this.admin.createTopics({ topics, waitForLeaders: false, timeout: 60_000 });
  }

  async markSeeded(): Promise<void> {
    await this.admin.createTopics({
      topics: [{ topic: SEEDED_TOPIC }],
      waitForLeaders: false,
      timeout: 60_000,
    });
  }

  async writeBacklog(topic: TopicName): Promise<void> {
    const { partitions, backlog } = TOPICS[topic];
    const since = Date.now() - backlog.spanMs;
    for (let partition = 0; partition < partitions; partition++) {
      const count = backlogOf(topic, partition);
      await this.write(
        topic,
        partition,
        count,
        (index) => since + Math.floor((backlog.spanMs * index) / count),
      );
    }
  }

  async write(
    topic: TopicName,
    partition: number,
    count: number,
    timeOf?: (index: number) => number,
  ): Promise<void> {
    for (let from = 0; from < count; from += BATCH) {
      const messages = Array.from({ length: Math.min(BATCH, count - from) }, (_, index) => ({
        ...this.nextRecord(topic),
        partition,
        timestamp: timeOf?.(from + index).toString(),
      }));
      await this.producer.send({ topic, messages });
    }
  }

  /** One request a second, for ever. The rates swell and ebb, so that the charts have a shape. */
  async trade(onError: (error: unknown) => void): Promise<never> {
    for (let second = 0; ; second++) {
      const topicMessages = TOPIC_NAMES.map((topic, index) => {
        const count = Math.round(TOPICS[topic].rate * (1 + 0.4 * Math.sin(second / 25 + index)));
        return { topic, messages: Array.from({ length: count }, () => this.nextRecord(topic)) };
      }).filter(({ messages }) => messages.length > 0);
      await Promise.all([this.producer.sendBatch({ topicMessages }).catch(onError), sleep(1000)]);
    }
  }

  /** Resolves once it has joined. */
  async join(
    consumer: Consumer,
    subscription: ConsumerSubscribeTopic,
    run: ConsumerRunConfig,
  ): Promise<void> {
    const joined = new Promise((resolve, reject) => {
      consumer.on(consumer.events.GROUP_JOIN, resolve);
      consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || reject(payload.error));
    });
    await consumer.connect();
    await consumer.subscribe(subscription);
    await Promise.all([consumer.run(run), joined]);
  }

  /** Leaves what a consumer that once ran would leave: an empty group with commits, by partition. */
  async leaveCommits(groupId: string, topic: TopicName, offsets: readonly number[]): Promise<void> {
    const consumer = this.client(groupId).consumer({
      groupId,
      maxWaitTimeInMs: 100,

      allowAutoTopicCreation: false,
    });
    // It must never fetch: kafkajs would replace a commit that is out of range.
    consumer.on(consumer.events.GROUP_JOIN, () => consumer.pause([{ topic }]));
    await this.join(consumer, { topic }, { autoCommit: false, eachBatch: async () => undefined });
    await consumer.commitOffsets(
      offsets.map((offset, partition) => ({ topic, partition, offset: String(offset) })),
    );
    await consumer.disconnect();
  }

  /** Deletes the oldest records as retention would, without the wait. */
  async moveLogStarts(topic: TopicName, offsets: readonly number[]): Promise<void> {
    // kafkajs looks for the leaders before it has loaded the topic.
    await this.admin.fetchTopicOffsets(topic);
    const partitions = offsets.map((offset, partition) => ({ partition, offset: String(offset) }));
    await this.admin.deleteTopicRecords({ topic, partitions });
  }

  private nextRecord(topic: TopicName): Message {
    const { key, value } = TOPICS[topic].record(this.serial++);
    return { key, value: JSON.stringify(value) };
  }
}
