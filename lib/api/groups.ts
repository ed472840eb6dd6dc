import { z } from 'zod';
import { groupSummarySchema } from '@/lib/monitor/assessment';
import { findingSchema } from '@/lib/monitor/findings/finding';
import { SEVERITIES } from '@/lib/model/finding-kinds';
import { GROUP_FILTERS, GROUP_SORTS } from '@/lib/monitor/views/group-list';
import { groupViewSchema } from '@/lib/monitor/views/group-view';
import { instantSchema } from '@/lib/model/values';
import { CLUSTER_PATH, pagingQuery, type Endpoint } from './endpoint';

export const listGroups = {
  method: 'GET',
  path: `${CLUSTER_PATH}/groups`,
  summary: 'Groups, without their partitions',
  access: 'read',
  query: z.object({
    search: z.string().default('').describe("Part of a group's id, topic or owner, in any letter case"),
    filter: z.enum(GROUP_FILTERS).default('all'),
    sort: z.enum(GROUP_SORTS).default('worst').describe('A leading minus puts the largest first'),
    ...pagingQuery,
  }),
  response: z.object({
    scannedAt: instantSchema,
    groups: z.array(groupSummarySchema),
    next: z.string().nullable(),
    counts: z.record(z.enum(GROUP_FILTERS), z.int()).describe('Groups that match the search, by filter'),
  }),
} as const satisfies Endpoint;

export const getGroup = {
  method: 'GET',
  path: `${CLUSTER_PATH}/group`,
  summary: 'One group, with the position and forecasts of each partition',
  access: 'read',
  group: 'query.id',
  query: z.object({ id: z.string() }),
  response: z.object({ scannedAt: instantSchema, group: groupViewSchema }),
} as const satisfies Endpoint;

export const downloadGroupOffsets = {
  method: 'GET',
  path: `${CLUSTER_PATH}/group/offsets.csv`,
  summary: "A backup of a group's commits with their metadata, read afresh, for --from-file",
  access: 'read',
  group: 'query.id',
  query: z.object({ id: z.string().min(1, 'Expected a group id') }),
  response: z.string(),
  produces: 'text/csv',
} as const satisfies Endpoint;

export const listFindings = {
  method: 'GET',
  path: `${CLUSTER_PATH}/findings`,
  summary: 'Findings, worst first',
  access: 'read',
  query: z.object(pagingQuery),
  response: z.object({
    scannedAt: instantSchema,
    findings: z.array(findingSchema),
    next: z.string().nullable(),
    total: z.int(),
    severityCounts: z.record(z.enum(SEVERITIES), z.int()),
    groupCount: z.int(),
    groupsNeedingAttention: z.int().describe('Groups with a warning or worse'),
  }),
} as const satisfies Endpoint;

export const listAllFindings = {
  method: 'GET',
  path: '/api/v1/findings',
  summary: 'Findings of every cluster, worst first',
  access: 'read',
  query: listFindings.query,
  response: listFindings.response.omit({ scannedAt: true }).extend({
    findings: z.array(findingSchema.extend({ cluster: z.string() })),
    scannedAt: z
      .record(z.string(), instantSchema.nullable())
      .describe('By cluster; null where there is no scan'),
  }),
} as const satisfies Endpoint;
