import { Failure } from '@/lib/errors';
import type { Isolation, OffsetRange } from '@/lib/api/records';
import { recordLine } from './formats/lines';
import type { ClusterClient } from '@/lib/kafka/cluster-client';
import { failureOf, type TopicReader, type WholeRecord } from '@/lib/kafka/topic-reader';
import type { PlanView } from '@/lib/resets/plan/view';
import { partitionName, type Problem } from '@/lib/model/snapshot';
import { toJson } from '@/lib/text/escapes';
import { Lane, readableEnd } from './lane';
import { takeTurns } from './turns';

const RECORDS_AT_ONCE = 10_000;
const NO_PARTITION: Problem = { code: 'not-found', message: 'The partition no longer exists.' };

type SkippedRange = OffsetRange & { topic: string };

/** Offsets that the plan skips, or may skip, and that the file does not hold. */
interface Missing {
  topic: string;
  partition: number;
  from: bigint | null;
  to: bigint | null;
  reason: 'deleted' | 'open-transaction' | 'beyond-end' | 'unknown';
}

export function skippedRanges({
  changes,
  hasPartitions,
}: Pick<PlanView, 'changes' | 'hasPartitions'>): SkippedRange[] {
  if (!hasPartitions) {
    throw new Failure(
      'bad-input',
      'bad-request',
      'What this plan skips is not in Kafka, so it cannot be downloaded.',
    );
  }
  return changes.flatMap(({ topic, partition, to, skips }) =>
    to !== null && skips ? [{ topic, partition, from: to - skips, to }] : [],
  );
}

async function* readRange(
  reader: TopicReader,
  { topic, partition, from, to }: SkippedRange,
  isolation: Isolation,
  missing: Missing[],
): AsyncGenerator<WholeRecord[]> {
  const name = `${partitionName({ topic, partition })} cannot be read`;
  for (let at = from; at < to;) {
    const log = reader.partitions[partition];
    const [start, end] = log ? [log.logStart, readableEnd(log, isolation)] : [null, null];
    if (start === null || end === null) throw failureOf(name, log?.problem ?? NO_PARTITION);
    const place = { partition, at, floor: from, ceiling: to };
    const lane = new Lane(reader, { direction: 'forward', isolation }, place, { start, end });
    await takeTurns(reader, [lane], { limit: RECORDS_AT_ONCE, isolation });
    if (lane.problem) throw failureOf(name, lane.problem);
    for (const gone of lane.gone)
      missing.push({ topic, partition, from: gone.from, to: gone.to, reason: 'deleted' });
    if (lane.records.length > 0) yield lane.records;
    if (lane.place.at === at) {
      const reason = at < (log?.end ?? 0n) ? 'open-transaction' : 'beyond-end';
      missing.push({ topic, partition, from: at, to, reason });
      return;
    }
    at = lane.place.at;
  }
}

/**
 * JSON Lines: each record that the plan skips, then a summary that names what can no longer be had.
 * It throws where asking again might give more, so a file that ends early has no summary.
 */
export async function* skippedLines(
  client: ClusterClient,
  plan: Pick<PlanView, 'id' | 'group' | 'changes' | 'hasPartitions'>,
  isolation: Isolation,
): AsyncGenerator<string> {
  const missing = plan.changes
    .filter(({ skips }) => skips === null)
    .map(({ topic, partition }): Missing => ({ topic, partition, from: null, to: null, reason: 'unknown' }));
  let records = 0;
  let reader: TopicReader | undefined;
  for (const range of skippedRanges(plan)) {
    if (reader?.name !== range.topic) reader = await client.openTopic(range.topic);
    for await (const some of readRange(reader, range, isolation, missing)) {
      records += some.length;
      yield some.map((record) => recordLine(range.topic, record)).join('');
    }
  }
  const complete = missing.length === 0;
  yield `${toJson({ summary: { plan: plan.id, group: plan.group, isolation, records, complete, missing } })}\n`;
}
