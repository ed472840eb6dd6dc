import type { Assessment } from '@/lib/monitor/assessment';
import type { PartitionRow } from '@/lib/model/position';
import { gauge, labelText, type Gauge, type LabelText, type Sample } from './exposition';
import {
  byTopic,
  committed,
  distanceToEnd,
  groupRows,
  kafkaGroups,
  partitionLabel,
  perPartition,
  wholeSum,
  type Reading,
} from './walks';

function orMinusOne(value: Reading): bigint | null {
  return value === 'none' ? -1n : value;
}

/** kafka_exporter shows a topic for a group only once some partition of it has a commit. */
function* consumedTopics(assessment: Assessment): Iterable<[LabelText, PartitionRow[]]> {
  for (const [group, all] of groupRows(assessment)) {
    for (const [topic, rows] of byTopic(all)) {
      if (rows.some((row) => row.commit)) yield [labelText({ consumergroup: group.id, topic }), rows];
    }
  }
}

function perRow(value: (row: PartitionRow) => bigint | null): Gauge<Assessment>['samples'] {
  return function* (assessment) {
    for (const [labels, rows] of consumedTopics(assessment)) {
      for (const row of rows) yield [`${labels}${partitionLabel(row.partition)}`, value(row)];
    }
  };
}

function summed(term: (row: PartitionRow) => Reading): Gauge<Assessment>['samples'] {
  return function* (assessment) {
    for (const [labels, rows] of consumedTopics(assessment)) yield [labels, wholeSum(rows.map(term))];
  };
}

const currentOffset = (row: PartitionRow): bigint | null => orMinusOne(committed(row));

/** The group and offset series of kafka_exporter, quirks included, so that its dashboards keep their meaning. */
export const KAFKA_EXPORTER: readonly Gauge<Assessment>[] = [
  gauge('kafka_consumergroup_current_offset', 'The commit; -1 for none.', perRow(currentOffset)),
  gauge(
    'kafka_consumergroup_current_offset_sum',
    "A topic's commits added up, each -1 too.",
    summed(currentOffset),
  ),
  gauge(
    'kafka_consumergroup_lag',
    'The end minus the commit; -1 for no commit.',
    perRow((row) => orMinusOne(distanceToEnd(row))),
  ),
  gauge('kafka_consumergroup_lag_sum', "The lag of a topic's committed partitions.", summed(distanceToEnd)),
  gauge('kafka_consumergroup_members', "A group's members.", (assessment) =>
    kafkaGroups(assessment).map(({ id, members, problem }): Sample => [
      labelText({ consumergroup: id }),
      problem ? null : members.length,
    ]),
  ),
  gauge('kafka_topic_partition_current_offset', 'The high watermark.', (assessment) =>
    perPartition(assessment, ({ end }) => end),
  ),
  gauge('kafka_topic_partition_oldest_offset', 'The log start.', (assessment) =>
    perPartition(assessment, ({ logStart }) => logStart),
  ),
  gauge('kafka_topic_partitions', "A topic's partitions.", ({ snapshot }) =>
    [...snapshot.topics.values()].map(({ name, partitions, problem }): Sample => [
      labelText({ topic: name }),
      problem ? null : partitions.length,
    ]),
  ),
];
