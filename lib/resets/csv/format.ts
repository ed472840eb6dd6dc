import { stringify } from 'csv-stringify/sync';
import type { TopicPartition } from '@/lib/model/snapshot';
import { groupCell, metadataCell, topicCell } from './cells';

export interface ExportedCommit extends TopicPartition {
  /** Null gives no row. */
  offset: bigint | null;
  metadata: string;
}

/** As kafka-consumer-groups exports it: no header, and the group first only when it is given. */
export function formatOffsetsCsv(commits: readonly ExportedCommit[], group?: string): string {
  const first = group === undefined ? [] : [groupCell(group)];
  const rows = commits.flatMap(({ topic, partition, offset, metadata }) => {
    if (offset === null) return [];
    const cells = [topicCell(topic), partition, String(offset)];
    return [[...first, ...cells], ...(metadata === '' ? [] : [[metadataCell(metadata, group), ...cells]])];
  });
  return stringify(rows, { quoted_match: /^(?:[\s#]|Err:)|\s$|[;|]|\s\d/ });
}

/** A file of one group. It names the group only beside metadata, which Kafka's tool could not pass over otherwise. */
export function formatSingleGroupCsv(commits: readonly ExportedCommit[], group: string): string {
  const hasMetadata = commits.some(({ offset, metadata }) => offset !== null && metadata !== '');
  return formatOffsetsCsv(commits, hasMetadata ? group : undefined);
}
