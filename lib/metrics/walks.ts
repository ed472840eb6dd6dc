import { groupBy } from '@/lib/collections';
import type { Assessment } from '@/lib/monitor/assessment';
import type { PartitionRow } from '@/lib/model/position';
import { partitionRows } from '@/lib/model/rows';
import type { GroupState, PartitionLog } from '@/lib/model/snapshot';
import { labelText, type LabelText, type Sample } from './exposition';

/** `none` where the broker said that there is no commit; null where we do not know. */
export type Reading = bigint | 'none' | null;

const partitionLabels: LabelText[] = [];

/** Every topic has the same few, so each is written once. */
export function partitionLabel(partition: number): LabelText {
  return (partitionLabels[partition] ??= labelText({ partition }));
}

export function* perPartition(
  { snapshot }: Assessment,
  value: (log: PartitionLog) => bigint | null,
): Iterable<Sample> {
  for (const { name: topic, partitions } of snapshot.topics.values()) {
    const labels = labelText({ topic });
    for (const log of partitions) yield [`${labels}${partitionLabel(log.partition)}`, value(log)];
  }
}

/** Other exporters know only the commits that Kafka holds. */
export function kafkaGroups({ snapshot }: Assessment): GroupState[] {
  return [...snapshot.groups.values()].filter(({ traits }) => traits.inKafka);
}

/** Each group that could be read, with its rows. Declared topics are left out: no other exporter knows them. */
export function* groupRows(assessment: Assessment): Iterable<[GroupState, PartitionRow[]]> {
  for (const group of kafkaGroups(assessment)) {
    if (!group.problem) yield [group, partitionRows(group, assessment.snapshot)];
  }
}

export function byTopic(rows: readonly PartitionRow[]): Map<string, PartitionRow[]> {
  return groupBy(rows, ({ topic }) => topic);
}

export function committed({ commit, problem, log }: PartitionRow): Reading {
  if (commit) return commit.offset;
  return problem === null || problem === log.problem ? 'none' : null;
}

/** `end - commit`, as other exporters count lag: deleted records included, and negative beyond the end. */
export function distanceToEnd(row: PartitionRow): Reading {
  const offset = committed(row);
  if (typeof offset !== 'bigint') return offset;
  return row.log.end === null ? null : row.log.end - offset;
}

/** Null if any term is unknown, since a partial sum would pass for a drop in lag. Leaves out `none`. */
export function wholeSum(terms: readonly Reading[]): bigint | null {
  if (terms.includes(null)) return null;
  return terms.reduce<bigint>((sum, term) => (typeof term === 'bigint' ? sum + term : sum), 0n);
}
