import { z } from 'zod';
import { instantSchema, offsetSchema, problemSchema, topicPartitionSchema } from '@/lib/model/values';

const backlogSchema = z.object({
  tag: z.string(),
  waiting: offsetSchema.nullable().describe('Events of the tag after the stored offset, counted'),
  capped: z.boolean().describe('The count stopped at countLimit, so at least that many wait'),
  oldestAt: instantSchema.nullable().describe('When the oldest was written, if the journal says'),
  problem: problemSchema.nullable(),
});
export type Backlog = z.output<typeof backlogSchema>;

const keySchema = z.object({
  key: z.string(),
  stored: z.string().nullable().describe('As in the table, so the last one processed; null without a row'),
  manifest: z.string().nullable(),
  savedAt: instantSchema.nullable().describe("By the application's clock"),
  backlog: backlogSchema.nullable().describe('Only for a journal tag'),
});
export type ProjectionKey = z.output<typeof keySchema>;

/** What a SQL store holds of one Akka or Pekko projection. */
export const projectionSchema = z.object({
  store: z.string(),
  name: z.string(),
  source: z.enum(['journal', 'kafka', 'timestamp', 'opaque']).nullable().describe('Null if never read'),
  keys: z.array(keySchema),
  paused: z.array(z.string()).nullable().describe('The keys marked paused; null without a management table'),
  journalEnd: offsetSchema.nullable().describe("The journal's highest ordering, over all tags"),
  behindAfterMs: z.number(),
  topics: z.array(z.string()).describe('Declared for a Kafka source'),
  group: z.string().nullable().describe('The consumer group that a Kafka source is declared to join'),
  groupCommits: z.array(topicPartitionSchema.extend({ offset: offsetSchema })),
});
export type ProjectionState = z.output<typeof projectionSchema>;

declare module '@/lib/model/snapshot' {
  interface SourceDetails {
    projection?: ProjectionState;
  }
}

/** One of the model's counted positions. */
export type Tag = ProjectionKey & { backlog: Backlog };

export function tagsOf({ keys }: ProjectionState): Tag[] {
  return keys.filter((key): key is Tag => key.backlog !== null);
}

/** A store's name holds no slash, so this is unambiguous. */
export function projectionId(store: string, name: string): string {
  return `projection:${store}/${name}`;
}

export function looksLikeProjection(id: string): boolean {
  return /^projection:[\w.-]+\//.test(id);
}

export const SOURCE_WORDS: Record<NonNullable<ProjectionState['source']>, string> = {
  journal: 'journal offsets',
  kafka: 'Kafka offsets',
  timestamp: 'timestamp offsets',
  opaque: 'opaque offsets',
};
