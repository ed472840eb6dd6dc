import { Failure } from '@/lib/errors';
import type { ClusterClient, KafkaClient, ScanScope } from '@/lib/kafka/cluster-client';
import { refusingClient } from '@/lib/kafka/refusing-client';
import type { BrokerScan, KafkaState } from '@/lib/kafka/scan';
import type { GroupState, Problem, Snapshot } from '@/lib/model/snapshot';
import type { OffsetSource, Positions, PositionsRequest } from './source';

const WITHOUT_KAFKA: KafkaState = {
  clusterId: null,
  brokers: [],
  settings: { offsetsRetentionMs: null, offsetsRetentionCheckMs: null, logRetentionCheckMs: null },
  topics: new Map(),
};

function noKafka(): Failure {
  return new Failure('bad-input', 'no-kafka', 'This cluster has only projection stores, and no Kafka.');
}

/** From the last source to the first, so that each can ask for consumers of those that it builds on. */
async function readPositions(
  sources: readonly OffsetSource[],
  { groups, alsoGroups }: ScanScope,
  kafka: PositionsRequest['kafka'],
): Promise<Positions[]> {
  const all: Positions[] = [];
  for (const source of sources.toReversed()) {
    const named = groups && [...groups, ...all.flatMap(({ needs = [] }) => needs)];
    all.unshift(await source.positions({ scope: { groups: named, alsoGroups }, kafka }));
  }
  return all;
}

function wantedTopics(
  all: readonly Positions[],
  { alsoTopics }: ScanScope,
): Parameters<BrokerScan['readLogs']> {
  const needed = new Set(all.flatMap(({ topics = [] }) => [...topics]));
  const ifPresent = new Set(all.flatMap(({ topicsIfPresent = [] }) => [...topicsIfPresent]));
  return [
    needed,
    ifPresent.size === 0 ? alsoTopics : (topic) => ifPresent.has(topic) || !!alsoTopics?.(topic),
  ];
}

function merged(all: readonly Positions[]): Pick<Snapshot, 'groups' | 'problems'> {
  const groups = new Map<string, GroupState>();
  const problems: Problem[] = [];
  for (const positions of all) {
    const result = positions.result(groups);
    for (const consumer of result.consumers) groups.set(consumer.id, consumer);
    problems.push(...result.problems);
  }
  return { groups, problems };
}

/**
 * A client whose scan reads every source's positions, and then each log once. In the other order, a running
 * consumer would seem to be beyond the end. `kafka` is null for a cluster that has no brokers.
 */
export function scanningClient(kafka: KafkaClient | null, sources: readonly OffsetSource[]): ClusterClient {
  let previous: Snapshot | undefined;

  async function scan(scope: ScanScope, mayScanAgain: boolean): Promise<Snapshot> {
    const scannedAt = Date.now();
    const whole = !scope.groups;
    let begun: Promise<BrokerScan> | undefined;
    const begin = (): Promise<BrokerScan> => (begun ??= kafka?.beginScan(whole) ?? Promise.reject(noKafka()));

    const all = await readPositions(sources, scope, begin);
    let state = WITHOUT_KAFKA;
    if (kafka) {
      const { logs, finish } = await (await begin()).readLogs(...wantedTopics(all, scope));
      for (const positions of all) {
        const verdict = await positions.recheck?.({ logs, previous, mayScanAgain });
        if (verdict === 'scan-again' && mayScanAgain) return scan(scope, false);
      }
      state = finish();
    }
    const snapshot = { scannedAt, ...state, ...merged(all) };
    if (whole) previous = snapshot;
    return snapshot;
  }

  return { ...(kafka ?? refusingClient(noKafka)), scan: (scope = {}) => scan(scope, true) };
}
