import type { BrokerState, TopicPartition } from '@/lib/model/snapshot';
import { inChunks } from './batches';
import type { Connection } from './connection';
import { ERROR, Fault, kafkaFault } from './faults';
import type { ClusterMetadata, Operation } from './operation';
import { route } from './routing';

const PARTITIONS_PER_REQUEST = 20_000;

// The metadata is fresh when it says these, so they are not worth a retry.
const NO_SUCH_PARTITION = new Fault('not-found', 'The topic or partition does not exist.');
const NO_LEADER = new Fault('no-leader', 'The partition has no leader: no broker with a copy in sync is up.');

export type TopicMetadata = ClusterMetadata['topics'][number];

export function topicFault({ error }: TopicMetadata): Fault | null {
  if (error === ERROR.NONE) return null;
  const fault = kafkaFault(error);
  return fault.problem.code === 'not-found' ? new Fault('not-found', 'The topic does not exist.') : fault;
}

/** Who leads each partition, as far as one operation has asked. */
export class Leaders {
  /** Partitions are in the order of their numbers. */
  readonly topics: Map<string, TopicMetadata>;
  private readonly brokers: Map<number, BrokerState>;

  /** What an `earlier` operation learnt is tried first. A leader that has been replaced since refuses. */
  constructor(
    readonly operation: Operation,
    private readonly earlier?: Leaders,
  ) {
    [this.topics, this.brokers] = [new Map(earlier?.topics), new Map(earlier?.brokers)];
  }

  /** Null loads every topic. */
  async load(names: readonly string[] | null): Promise<void> {
    if (names?.length === 0) return;
    const { brokers, topics } = await this.operation.metadata(names);
    for (const broker of brokers) this.brokers.set(broker.id, broker);
    for (const topic of topics) {
      const partitions = topic.partitions.toSorted((a, b) => a.partition - b.partition);
      this.topics.set(topic.name, { ...topic, partitions });
    }
  }

  async loadMissing(names: Iterable<string>): Promise<void> {
    await this.load([...names].filter((name) => !this.topics.has(name)));
  }

  /** -1 when it is not known. A request that carries it is refused by a leader that has been replaced. */
  epochOf({ topic, partition }: TopicPartition): number {
    return this.topics.get(topic)?.partitions[partition]?.leaderEpoch ?? -1;
  }

  /** Puts each item to its partition's leader, on two connections if it leads more than `mostOnOne` of them. */
  ask<Item extends TopicPartition, Answer>(
    items: readonly Item[],
    send: (connection: Connection, items: readonly Item[]) => Promise<readonly (Answer | Fault)[]>,
    mostOnOne = Infinity,
  ): Promise<(Answer | Fault)[]> {
    return route(this.operation, items, {
      locate: async (pending, retry) => {
        const names = new Set(pending.map(({ topic }) => topic));
        const outdated =
          retry || (this.earlier && pending.some((item) => this.leaderOf(item) instanceof Fault));
        await (outdated ? this.load([...names]) : this.loadMissing(names));
        return pending.map((item) => this.leaderOf(item));
      },
      ask: (broker, share) =>
        this.operation.readInHalves(broker, share, mostOnOne, (connection, half) =>
          inChunks(half, PARTITIONS_PER_REQUEST, (chunk) => send(connection, chunk)),
        ),
    });
  }

  private leaderOf({ topic: name, partition }: TopicPartition): BrokerState | Fault {
    const topic = this.topics.get(name);
    const state = topic?.partitions[partition];
    if (state === undefined) return (topic && topicFault(topic)) ?? NO_SUCH_PARTITION;
    const leader = this.brokers.get(state.leader);
    if (leader) return leader;
    return state.error === ERROR.NONE || state.error === ERROR.LEADER_NOT_AVAILABLE
      ? NO_LEADER
      : kafkaFault(state.error);
  }
}
