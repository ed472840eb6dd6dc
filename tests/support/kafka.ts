// Sets up and inspects a real broker with kafkajs and Kafka's own tools, never with lib/kafka.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import kafkajs, {
  type Admin,
  type CompressionTypes,
  type KafkaConfig,
  type Message,
  type Producer,
} from 'kafkajs';
import { kafkaToolArguments, runKafkaTool, type KafkaTool } from '../../dev/kafka/tools';
import { rawRequests, type RawCommit } from './kafka-raw';

const { Kafka, Partitioners, logLevel } = kafkajs;
const BATCH = 5000;

export function uniqueName(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

/** Repeats `attempt` until it neither throws nor returns false. */
export async function eventually<T>(attempt: () => T | Promise<T>, timeoutMs = 120_000): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const result = await attempt();
      if (result !== false) return result;
      throw new Error(`Still false after ${timeoutMs} ms: ${attempt}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(150);
  }
}

export interface ProduceOptions {
  partition?: number;
  /** In epoch milliseconds: one for all, or one for each index. Old ones need `'retention.ms': -1` on the topic. */
  timestamp?: number | ((index: number) => number);
  key?: (index: number) => string;
  value?: (index: number) => string | null;
  compression?: CompressionTypes;
}

function messages(count: number, { partition = 0, timestamp, key, value }: ProduceOptions): Message[] {
  return Array.from({ length: count }, (_, index) => ({
    partition,
    key: key?.(index),
    value: value ? value(index) : `record ${index}`,
    timestamp: (typeof timestamp === 'function' ? timestamp(index) : timestamp)?.toString(),
  }));
}

/** Call `close` after the last test: it also stops the consumers and tools started here. */
export class KafkaFixture {
  readonly kafka: InstanceType<typeof Kafka>;
  readonly raw: ReturnType<typeof rawRequests>;
  private readonly cleanUps = new Set<() => Promise<unknown>>();
  private connectedAdmin?: Promise<Admin>;
  private connectedProducer?: Promise<Producer>;

  constructor(
    readonly bootstrap: string,
    config: Partial<KafkaConfig> = {},
  ) {
    this.kafka = new Kafka({
      clientId: 'fixture',
      brokers: bootstrap.split(','),
      logLevel: logLevel.NOTHING,
      connectionTimeout: 30_000,
      requestTimeout: 60_000,
      retry: { retries: 30, initialRetryTime: 100, maxRetryTime: 2000 },
      ...config,
    });
    this.raw = rawRequests(this.kafka);
    this.track(this.raw.close);
  }

  admin(): Promise<Admin> {
    return (this.connectedAdmin ??= this.connect(this.kafka.admin()));
  }

  /** Creates `<prefix>-<random>` and returns that name once every partition answers. */
  async createTopic(
    prefix: string,
    { partitions = 1, config = {}, replicas }: TopicOptions = {},
  ): Promise<string> {
    const topic = uniqueName(prefix);
    const layout = replicas
      ? { replicaAssignment: replicas.map((ids, partition) => ({ partition, replicas: ids })) }
      : { numPartitions: partitions, replicationFactor: 1 };
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value: String(value) }));
    const admin = await this.admin();
    await admin.createTopics({
      topics: [{ topic, configEntries, ...layout }],
      waitForLeaders: false,
      timeout: 60_000,
    });
    await this.untilPartitions(topic, replicas?.length ?? partitions);
    return topic;
  }

  async addPartitions(topic: string, total: number): Promise<void> {
    await (
      await this.admin()
    ).createPartitions({ topicPartitions: [{ topic, count: total }], timeout: 60_000 });
    await this.untilPartitions(topic, total);
    this.connectedProducer = undefined;
  }

  async deleteTopic(topic: string): Promise<void> {
    const admin = await this.admin();
    await admin.deleteTopics({ topics: [topic], timeout: 60_000 });
    await eventually(async () => !(await admin.listTopics()).includes(topic));
    // kafkajs keeps asking for every topic that it has seen, and fails once one is gone.
    this.connectedAdmin = this.connectedProducer = undefined;
  }

  async produce(topic: string, count: number, options: ProduceOptions = {}): Promise<void> {
    const producer = await (this.connectedProducer ??= this.connect(this.newProducer()));
    const all = messages(count, options);
    for (let from = 0; from < count; from += BATCH) {
      await producer.send({
        topic,
        messages: all.slice(from, from + BATCH),
        compression: options.compression,
      });
    }
  }

  /** Writes the records and leaves their transaction open. `commit` and `abort` each add one marker. */
  async openTransaction(topic: string, count: number, options: ProduceOptions = {}) {
    const settings = {
      transactionalId: uniqueName('tx'),
      maxInFlightRequests: 1,
      transactionTimeout: 600_000,
    };
    const producer = await this.connect(this.newProducer(settings));
    const transaction = await producer.transaction();
    await transaction.send({ topic, messages: messages(count, options) });
    const end = (how: 'commit' | 'abort') => async () => {
      const before = (await this.logOffsets(topic))[options.partition ?? 0]!.lastStable;
      await transaction[how]();
      await eventually(
        async () => (await this.logOffsets(topic))[options.partition ?? 0]!.lastStable > before,
      );
    };
    return { commit: end('commit'), abort: end('abort') };
  }

  /** Moves the log start to `offset`, as retention would. */
  async deleteRecords(topic: string, offset: number | bigint, partition = 0): Promise<void> {
    await (
      await this.admin()
    ).deleteTopicRecords({ topic, partitions: [{ partition, offset: String(offset) }] });
  }

  /** By partition number. kafkajs can only tell the last stable offset, which is the end unless a transaction is open. */
  async logOffsets(topic: string): Promise<{ logStart: bigint; lastStable: bigint }[]> {
    const rows = await (await this.admin()).fetchTopicOffsets(topic);
    rows.sort((a, b) => a.partition - b.partition);
    return rows.map(({ low, high }) => ({ logStart: BigInt(low), lastStable: BigInt(high) }));
  }

  /** Commits without joining, which creates a member-less group if there is none. */
  async commit(group: string, commits: readonly RawCommit[]): Promise<void> {
    await eventually(() => this.raw.commit(group, commits), 60_000);
  }

  /** Everything stored for the group, negative offsets too, by topic and partition. */
  commits(group: string) {
    return eventually(() => this.raw.commits(group), 60_000);
  }

  /** `{ 'orders-0': 100n }` */
  async committedOffsets(group: string): Promise<Record<string, bigint>> {
    const rows = await this.commits(group);
    return Object.fromEntries(rows.map(({ topic, partition, offset }) => [`${topic}-${partition}`, offset]));
  }

  /** A classic kafkajs member; resolves once it has joined. `received` grows as it reads. */
  async startConsumer(group: string, topics: string[], { fromBeginning = true, autoCommit = true } = {}) {
    const settings = {
      groupId: group,
      maxWaitTimeInMs: 500,
      heartbeatInterval: 1000,
      allowAutoTopicCreation: false,
    };
    const consumer = this.kafka.consumer(settings);
    const stop = this.track(() => consumer.disconnect());
    const received: { topic: string; partition: number; offset: bigint }[] = [];
    let joined = false;
    consumer.on(consumer.events.GROUP_JOIN, () => (joined = true));
    await consumer.connect();
    await consumer.subscribe({ topics, fromBeginning });
    await consumer.run({
      autoCommit,
      eachMessage: async ({ topic, partition, message }) => {
        received.push({ topic, partition, offset: BigInt(message.offset) });
      },
    });
    await eventually(() => joined);
    return { consumer, received, stop };
  }

  /** Runs `kafka-<tool>.sh --bootstrap-server … args` and returns its standard output. */
  async tool(tool: KafkaTool, ...args: string[]): Promise<string> {
    return (await runKafkaTool(tool, ['--bootstrap-server', this.bootstrap, ...args])).stdout;
  }

  /** Starts a tool that keeps running, such as `console-consumer`. `stop` lets it leave its group. */
  async startTool(tool: KafkaTool, ...args: string[]) {
    return this.startJava(await kafkaToolArguments(tool, ['--bootstrap-server', this.bootstrap, ...args]));
  }

  startJava(args: string[]) {
    const child = execa('java', args, { reject: false, buffer: false, forceKillAfterDelay: 60_000 });
    const output = { stdout: '', stderr: '' };
    child.stdout.on('data', (chunk) => (output.stdout += chunk));
    child.stderr.on('data', (chunk) => (output.stderr += chunk));
    const stop = this.track(async () => {
      child.kill();
      await child;
    });
    return { output, stop };
  }

  async close(): Promise<void> {
    await Promise.all([...this.cleanUps].map((cleanUp) => cleanUp()));
  }

  private newProducer(settings = {}): Producer {
    const createPartitioner = Partitioners.DefaultPartitioner;
    return this.kafka.producer({ createPartitioner, allowAutoTopicCreation: false, ...settings });
  }

  private async untilPartitions(topic: string, count: number): Promise<void> {
    await eventually(async () => (await this.logOffsets(topic)).length === count);
  }

  private async connect<Client extends Admin | Producer>(client: Client): Promise<Client> {
    this.track(() => client.disconnect());
    await client.connect();
    return client;
  }

  private track(cleanUp: () => Promise<unknown>): () => Promise<void> {
    const once = async () => {
      if (this.cleanUps.delete(once)) await cleanUp();
    };
    this.cleanUps.add(once);
    return once;
  }
}

export interface TopicOptions {
  partitions?: number;
  config?: Record<string, string | number>;
  /** The broker ids of each partition, in place of `partitions`. */
  replicas?: number[][];
}
