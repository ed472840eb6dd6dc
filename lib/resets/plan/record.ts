import { z } from 'zod';
import {
  partitionName,
  type Commit,
  type GroupState,
  type Snapshot,
  type TopicPartition,
} from '@/lib/model/snapshot';
import { offsetSchema } from '@/lib/model/values';
import { indexByPartition } from './partition-index';
import { checkSchema, planSchema } from './plan';

/** All of a group's commits at one moment, by the partition's name. */
const baselineSchema = z.object({
  at: z.number(),
  exists: z.boolean(),
  commits: z.array(z.tuple([z.string(), offsetSchema])),
});
export type Baseline = z.output<typeof baselineSchema>;

/** A plan with what its guards need later. This is what the store keeps. */
export const planRecordSchema = z.object({
  plan: planSchema,
  /** Where the quiet period counts from. */
  baseline: baselineSchema,
  /** In a rename, the old group as it was copied. */
  renamed: z.object({ group: z.string(), baseline: baselineSchema }).nullable(),
  /** A topic that is deleted and created again keeps its name, but not its id. */
  topicIds: z.array(z.tuple([z.string(), z.string()])),
  /** What was found while the targets were resolved. Reading Kafka again does not change it. */
  remarks: z.array(checkSchema),
  acknowledged: z.boolean(),
  /** The audit entry of the latest attempt. */
  attemptId: z.string().nullable(),
  /** The people who previewed it and asked for approval, whatever token they used. Neither may approve. */
  authors: z.array(z.string()).default([]),
});
export type PlanRecord = z.output<typeof planRecordSchema>;

/** One fresh look at a group. */
export interface Reading {
  snapshot: Snapshot;
  /** Undefined when it does not exist. */
  group: GroupState | undefined;
  /** Empty when it does not exist. */
  commits: readonly Commit[];
  commitOf(partition: TopicPartition): Commit | undefined;
  /** When the scan had ended, so that no period counted from it is overstated. */
  at: number;
}

export function readingOf(snapshot: Snapshot, id: string, at: number): Reading {
  const group = snapshot.groups.get(id);
  const all = group?.commits ?? [];
  const commitOf = indexByPartition(all);
  // An edited snapshot file may name a partition twice.
  return { snapshot, group, at, commits: all.filter((commit) => commitOf(commit) === commit), commitOf };
}

export function baselineOf({ at, group, commits }: Reading): Baseline {
  return { at, exists: !!group, commits: commits.map((commit) => [partitionName(commit), commit.offset]) };
}

/** A journal's key stands as a topic of one partition, whose number would only confuse. */
export function namesIn({ group }: Reading): (place: TopicPartition) => string {
  return group?.projection?.source === 'journal' ? ({ topic }) => topic : partitionName;
}

export interface Move {
  /** As `partitionName` gives it. */
  name: string;
  from: bigint | null;
  to: bigint | null;
}

/** The usual case, which needs no maps: the same commits in the same order. */
function isUnmoved({ commits: before }: Baseline, { commits }: Reading): boolean {
  return (
    before.length === commits.length &&
    commits.every(
      (commit, index) => before[index]?.[1] === commit.offset && before[index][0] === partitionName(commit),
    )
  );
}

export function movesSince(baseline: Baseline, reading: Reading): Move[] {
  if (isUnmoved(baseline, reading)) return [];
  const [before, now] = [new Map(baseline.commits), new Map(baselineOf(reading).commits)];
  return [...new Set([...before.keys(), ...now.keys()])]
    .map((name) => ({ name, from: before.get(name) ?? null, to: now.get(name) ?? null }))
    .filter(({ from, to }) => from !== to);
}

export function isRecreated({ topicIds }: PlanRecord, snapshot: Snapshot): (topic: string) => boolean {
  const known = new Map(topicIds);
  return (topic) => {
    const [then, now] = [known.get(topic), snapshot.topics.get(topic)?.id];
    return !!then && !!now && then !== now;
  };
}
