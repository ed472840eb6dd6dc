import { Failure } from '@/lib/errors';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { withMembers } from '../as-group';
import type { GroupState, Problem } from '@/lib/model/snapshot';
import type { ProjectionStore } from './store';

async function refuse(): Promise<never> {
  throw new Failure('bad-input', 'no-kafka', 'This cluster has only projection stores, and no Kafka.');
}

/** For an entry that has only projection stores, which then depend on no broker. */
export const NO_KAFKA: ClusterClient = {
  scan: async () => ({
    scannedAt: Date.now(),
    clusterId: null,
    brokers: [],
    settings: { offsetsRetentionMs: null, offsetsRetentionCheckMs: null, logRetentionCheckMs: null },
    topics: new Map(),
    groups: new Map(),
    problems: [],
  }),
  offsetsForTimes: refuse,
  recordTimes: refuse,
  committedRecords: refuse,
  partitionSizes: refuse,
  openTopic: refuse,
  commitOffsets: refuse,
  deleteOffsets: refuse,
  deleteGroup: refuse,
  close: async () => undefined,
};

function topicsOf({ commits, projection }: GroupState): string[] {
  return [...commits.map(({ topic }) => topic), ...(projection?.topics ?? [])];
}

/** Adds the stores' projections to each scan, as groups. Their offsets are read before the logs, as commits are. */
export function withProjections(kafka: ClusterClient, stores: readonly ProjectionStore[]): ClusterClient {
  if (stores.length === 0) return kafka;
  return {
    ...kafka,
    async scan(scope = {}) {
      const scannedAt = Date.now();
      const scans = await Promise.all(stores.map((store) => store.scan(scope.groups)));
      const projections = scans.flatMap(({ groups }) => groups);
      const topics = new Set(projections.flatMap(topicsOf));
      const joined = projections.flatMap(({ projection }) => projection?.group ?? []);
      const snapshot = await kafka.scan({
        ...scope,
        groups: scope.groups && [...scope.groups, ...joined],
        alsoTopics:
          topics.size === 0 ? scope.alsoTopics : (topic) => topics.has(topic) || !!scope.alsoTopics?.(topic),
      });

      const groups = new Map(snapshot.groups);
      const problems: Problem[] = [...snapshot.problems, ...scans.flatMap((scan) => scan.problems)];
      for (const own of projections) {
        // Asked for an id that it does not have, Kafka may answer that it is forbidden.
        const rival = snapshot.groups.get(own.id);
        if (rival && !rival.problem) {
          const message = `A Kafka group has the id ${own.id}, which hides that projection. Give its store another name.`;
          problems.push({ code: 'unsupported', message, group: own.id });
          continue;
        }
        groups.set(own.id, withMembers(own, snapshot.groups.get(own.projection?.group ?? own.id)));
      }
      return { ...snapshot, scannedAt, groups, problems };
    },
  };
}
