import { z } from 'zod';
import { POSITIONS } from '@/lib/model/position';
import { instantSchema, offsetSchema } from '@/lib/model/values';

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

const chartEventSchema = z.object({
  at: instantSchema,
  kind: z.string().describe('Such as `reset`, `rebalance`, `state` or `commits-gone`'),
  group: z.string(),
  message: z.string(),
  plan: z.string().nullable(),
});
export type ChartEvent = z.output<typeof chartEventSchema>;

const projectionSchema = z.object({
  meets: z.enum(['end', 'log-start']),
  at: instantSchema,
  offset: offsetSchema,
  basisMs: z.number().describe("The period over which the commit's pace was taken"),
});
export type Projection = z.output<typeof projectionSchema>;

export const historyViewSchema = spanSchema.extend({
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
  marks: z.array(chartEventSchema).describe('At most 200, oldest first'),
});
export type HistoryView = z.output<typeof historyViewSchema>;

export const sparklinesSchema = z.object({
  points: z.array(pointSchema.pick({ at: true, afterGap: true })),
  lags: z.array(z.array(offsetSchema.nullable())).describe('For each group as asked, its lag at each point'),
});
export type Sparklines = z.output<typeof sparklinesSchema>;
