import { z } from 'zod';
import { LIMITS } from '@/lib/limits';
import { POSITIONS } from '@/lib/model/position';
import { durationSchema, instantSchema, offsetSchema } from '@/lib/model/values';
import { DAY_MS } from '@/lib/text/time';
import { CLUSTER_PATH, type Endpoint, type ResponseOf } from './endpoint';

const LONGEST_RANGE_MS = 30 * DAY_MS;

const spanSchema = z.object({ from: instantSchema, to: instantSchema });
const rateSchema = z.number().nullable();

const groupPointSchema = z.object({
  state: z.string().nullable().describe('Null when the group did not exist or could not be read'),
  members: z.int().nullable(),
  lag: offsetSchema.nullable().describe('Null also when a partition is unknown'),
  lost: offsetSchema.nullable(),
  lagInTime: z
    .object({ atLeastMs: z.number(), atMostMs: z.number().nullable() })
    .nullable()
    .describe("The oldest unread record's age; within a topic, the time since its offset was written"),
  consumed: rateSchema.describe('Offsets a second. Null across a gap, a reset or a jump'),
  committed: offsetSchema.nullable().describe('For one partition'),
  position: z.enum(POSITIONS).nullable().describe('For one partition'),
});
export type GroupPoint = z.output<typeof groupPointSchema>;

const pointSchema = z.object({
  at: instantSchema,
  afterGap: z.boolean().describe('Scans were missed since the point before'),
  produced: rateSchema.describe('Offsets a second'),
  logStart: offsetSchema.nullable().describe('For one partition'),
  end: offsetSchema.nullable().describe('For one partition'),
  groups: z.array(groupPointSchema).describe('In the order of `groups`'),
});
export type HistoryPoint = z.output<typeof pointSchema>;

const markSchema = z.object({
  at: instantSchema,
  kind: z.string().describe('Such as `reset`, `rebalance`, `state` or `commits-gone`'),
  group: z.string(),
  message: z.string(),
  plan: z.string().nullable(),
});
export type Mark = z.output<typeof markSchema>;

const projectionSchema = z.object({
  meets: z.enum(['end', 'log-start']),
  at: instantSchema,
  offset: offsetSchema,
  basisMs: z.number().describe("The period over which the commit's pace was taken"),
});
export type Projection = z.output<typeof projectionSchema>;

export const getHistory = {
  method: 'GET',
  path: `${CLUSTER_PATH}/history`,
  summary: 'The history of a group, a topic or a partition, or of a group within a topic or a partition',
  access: 'read',
  group: 'query.group',
  query: z.object({
    group: z.string().optional().describe("Without it, the topic's groups that are furthest behind"),
    topic: z.string().optional(),
    partition: z.coerce.number<number>().int().min(0).optional(),
    range: durationSchema
      .refine((ms) => ms > 0 && ms <= LONGEST_RANGE_MS, 'Expected more than 0 and at most 30d')
      .prefault('1h'),
    until: z.iso.datetime({ offset: true }).optional().describe('The end of the range; now by default'),
    rates: z.stringbool().default(true).describe("`false` leaves out a whole group's rates, which cost most"),
  }),
  response: spanSchema.extend({
    beginsAt: instantSchema.nullable().describe("The cluster's oldest sample"),
    groups: z.array(
      z.object({
        id: z.string(),
        projection: projectionSchema.nullable().describe('For one partition, if the recent rates hold'),
      }),
    ),
    groupsLeftOut: z.int(),
    points: z.array(pointSchema),
    gaps: z.array(spanSchema).describe('When offsetscope was not watching'),
    marks: z.array(markSchema).describe('At most 200, oldest first'),
  }),
} as const satisfies Endpoint;
export type HistoryView = ResponseOf<typeof getHistory>;

export const getSparklines = {
  method: 'POST',
  path: `${CLUSTER_PATH}/history/sparklines`,
  summary: "The last hour's lag of some groups, in a few points. Changes nothing",
  access: 'read',
  group: 'body.groups',
  body: z.object({
    groups: z.array(z.string()).max(LIMITS.pageRows, `The limit is ${LIMITS.pageRows} groups a request`),
  }),
  response: z.object({
    points: z.array(pointSchema.pick({ at: true, afterGap: true })),
    lags: z
      .array(z.array(offsetSchema.nullable()))
      .describe('For each group as asked, its lag at each point'),
  }),
} as const satisfies Endpoint;
