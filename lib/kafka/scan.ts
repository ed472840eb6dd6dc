import { Failure } from '@/lib/errors';
import type { BrokerState, Snapshot, TopicState } from '@/lib/model/snapshot';
import { asFault } from './faults';
import { Leaders, topicFault, type TopicMetadata } from './leaders';
import { Logs } from './logs';
import { OFFSETS_TOPIC } from './offsets-topic';
import type { ClusterMetadata, Operation } from './operation';
import { RetentionCache } from './retention';

const LEADERS_KEPT_MS = 30_000;

/** The part of a snapshot that is the same whoever reads the topics. */
export type KafkaState = Pick<Snapshot, 'clusterId' | 'brokers' | 'settings' | 'topics'>;

type TopicFilter = (topic: string) => boolean;

/** One scan's requests to the brokers. They share an operation, so a dead broker costs the scan one time-out. */
export interface BrokerScan {
  operation: Operation;
  /** With the partitions of `__consumer_offsets` in a scan of the whole cluster. */
  cluster: ClusterMetadata;
  brokers: readonly BrokerState[];
  /** Reads each partition of the `needed` topics, and of the others that `also` chooses. */
  readLogs(needed: Set<string>, also: TopicFilter | undefined): Promise<ScannedLogs>;
}

interface ScannedLogs {
  /** A partition may be read again through this, until `finish`. */
  logs: Logs;
  finish: () => KafkaState;
}

/** With no broker to be reached there is nothing to show, and the likely cause is a wrong advertised address. */
async function requireOneBroker(operation: Operation, brokers: readonly BrokerState[]): Promise<void> {
  try {
    await Promise.any(brokers.map((broker) => operation.read(broker, async () => undefined)));
  } catch (error) {
    const [first]: unknown[] = error instanceof AggregateError ? error.errors : [error];
    const message = first
      ? `${asFault(first).message} Check advertised.listeners on the brokers.`
      : 'The bootstrap server answered, but names no live broker.';
    throw new Failure('unreachable', 'brokers-unreachable', message);
  }
}

async function loadTopics(
  leaders: Leaders,
  needed: Set<string>,
  also: TopicFilter | undefined,
): Promise<TopicMetadata[]> {
  if (also) await leaders.load(null);
  await leaders.loadMissing(needed);
  const chosen = [...leaders.topics.values()].filter(({ name }) => needed.has(name) || also?.(name));
  return chosen.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export class Scanner {
  private readonly retention = new RetentionCache();
  private lastLeaders: { leaders: Leaders; until: number } | null = null;

  /** For the probes that follow a full scan, each of which would otherwise ask for the same metadata again. */
  get recentLeaders(): Leaders | undefined {
    return this.lastLeaders && Date.now() < this.lastLeaders.until ? this.lastLeaders.leaders : undefined;
  }

  async begin(operation: Operation, whole: boolean): Promise<BrokerScan> {
    const cluster = await operation.metadata(whole ? [OFFSETS_TOPIC] : []);
    const brokers = cluster.brokers
      .map(({ id, host, port }) => ({ id, host, port }))
      .sort((a, b) => a.id - b.id);
    await requireOneBroker(operation, brokers);

    const readLogs: BrokerScan['readLogs'] = async (needed, also) => {
      const logs = new Logs(new Leaders(operation));
      const metadata = await loadTopics(logs.leaders, needed, also);
      const [, retentions, settings] = await Promise.all([
        logs.readTopics(metadata.map(({ name }) => name)),
        this.retention.ofTopics(operation, metadata, !whole),
        this.retention.ofBrokers(operation, brokers),
      ]);
      const finish = (): KafkaState => {
        if (whole) this.lastLeaders = { leaders: logs.leaders, until: Date.now() + LEADERS_KEPT_MS };
        const topics = new Map<string, TopicState>();
        for (const topic of metadata) {
          const { name, id, internal } = topic;
          const [retention, problem] = [retentions.get(name) ?? null, topicFault(topic)?.problem ?? null];
          topics.set(name, { name, id, internal, partitions: logs.of(name), retention, problem });
        }
        return { clusterId: cluster.clusterId, brokers, settings, topics };
      };
      return { logs, finish };
    };
    return { operation, cluster, brokers, readLogs };
  }
}
