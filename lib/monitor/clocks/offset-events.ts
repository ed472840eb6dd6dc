import { z } from 'zod';
import type { TopicPartition } from '@/lib/model/snapshot';
import { offsetSchema, topicPartitionSchema } from '@/lib/model/values';
import type { LastSeenCommit } from './last-seen';
import type { Thresholds } from './thresholds';

const OFFSET_EVENT_KINDS = [
  'skipped',
  'records-lost',
  'possible-skip',
  'rewound',
  'topic-recreated',
] as const;
export type OffsetEventKind = (typeof OFFSET_EVENT_KINDS)[number];

const MOST_EXAMPLES = 20;

const countsSchema = z.object({
  /** Offsets that were deleted before the group read them. */
  deleted: offsetSchema,
  /** Retained offsets that the commit passed over, forwards or back. */
  passed: offsetSchema,
  /** Those of `passed` that arrived between the two scans, and so may have been read. */
  doubtful: offsetSchema,
});
export type Counts = z.output<typeof countsSchema>;

export const NO_COUNTS: Counts = { deleted: 0n, passed: 0n, doubtful: 0n };

/** Something out of the ordinary that happened to one commit between two scans. */
export interface Move extends TopicPartition, Counts {
  kind: OffsetEventKind;
  before: LastSeenCommit;
}

/** The moves of one kind that came close together. It stays on record when the group looks healthy again. */
export const offsetEventSchema = countsSchema.extend({
  kind: z.enum(OFFSET_EVENT_KINDS),
  since: z.number(),
  lastAt: z.number(),
  /** When history last had the commits as they were, if it did. */
  restoreAt: z.number().nullable(),
  afterVanishing: z.boolean(),
  /** None of its partitions had had a commit. */
  uncommitted: z.boolean().default(false),
  scope: z.array(z.object({ topic: z.string(), partitions: z.array(z.int()) })),
  /** As they were before. */
  examples: z.array(
    topicPartitionSchema.extend({
      committed: offsetSchema.nullable(),
      logStart: offsetSchema,
      end: offsetSchema,
    }),
  ),
  /** How many events of this kind this one has replaced. */
  earlier: z.int(),
});
export type OffsetEvent = z.output<typeof offsetEventSchema>;

function extended(event: OffsetEvent, moves: readonly Move[], now: number): OffsetEvent {
  const scope = new Map(event.scope.map(({ topic, partitions }) => [topic, new Set(partitions)]));
  const result = { ...event, lastAt: now, examples: [...event.examples] };
  for (const { topic, partition, before, deleted, passed, doubtful } of moves) {
    const partitions = scope.get(topic) ?? new Set();
    if (!partitions.has(partition) && result.examples.length < MOST_EXAMPLES) {
      const { offset, logStart, end, uncommitted } = before;
      const committed = uncommitted ? null : offset;
      result.examples.push({ topic, partition, committed, logStart, end });
    }
    scope.set(topic, partitions.add(partition));
    result.deleted += deleted;
    result.passed += passed;
    result.doubtful += doubtful;
    result.uncommitted &&= before.uncommitted;
    result.afterVanishing ||= before.goneAt !== null;
  }
  result.scope = [...scope].map(([topic, set]) => ({ topic, partitions: [...set].sort((a, b) => a - b) }));
  return result;
}

/** A group's partitions seldom all move in the same scan, so a move soon after another joins its event. */
export function withMoves(
  events: readonly OffsetEvent[],
  moves: readonly Move[],
  { now, restoreAt }: { now: number; restoreAt: number | null },
  { trendWindow }: Thresholds,
): OffsetEvent[] {
  return OFFSET_EVENT_KINDS.flatMap((kind) => {
    const last = events.find((event) => event.kind === kind);
    const ofKind = moves.filter((move) => move.kind === kind);
    if (ofKind.length === 0) return last ?? [];
    if (last && now - last.lastAt <= trendWindow) return extended(last, ofKind, now);
    const blank = { ...NO_COUNTS, afterVanishing: false, uncommitted: true, scope: [], examples: [] };
    const earlier = last ? last.earlier + 1 : 0;
    return extended({ ...blank, kind, since: now, lastAt: now, restoreAt, earlier }, ofKind, now);
  });
}
