import { z } from 'zod';
import { append } from '@/lib/collections';
import { Failure } from '@/lib/errors';
import { compare } from '@/lib/text/words';
import { clocksSchema, type TimeLag } from './clocks/clocks';
import { countedClocks } from './clocks/counted-clocks';
import { declaredRules } from './findings/declared/rules';
import { findingSchema, topicsOf, worstFirst, type Finding } from './findings/finding';
import { sourceFindings } from './findings/from-source';
import { positionRules } from './findings/positions';
import { factsOf, type GroupFacts } from './findings/group-facts';
import { countedTotals } from '@/lib/model/counted-position';
import type { Knowledge } from '@/lib/model/knowledge';
import { totalsOf } from '@/lib/model/position';
import { policySchema } from '@/lib/model/profile';
import { CONSUMER_TYPES } from '@/lib/sources/kinds';
import { keepsCommits } from '@/lib/model/rows';
import type { GroupState, Snapshot, TopicPartition } from '@/lib/model/snapshot';
import { offsetSchema, problemSchema } from '@/lib/model/values';

const RULES = [...positionRules, ...declaredRules];

const memberSchema = z.object({
  id: z.string(),
  instanceId: z.string().nullable(),
  clientId: z.string(),
  host: z.string(),
  subscribedTopics: z.array(z.string()).readonly().nullable(),
  subscribedPattern: z.string().nullable(),
  assignment: z.array(z.object({ topic: z.string(), partitions: z.array(z.int()).readonly() })).readonly(),
});

export const groupSummarySchema = z.object({
  id: z.string(),
  state: z.string(),
  type: z.enum(CONSUMER_TYPES).nullable().describe('Null in pasted text, which does not say'),
  protocolType: z.string(),
  keepsCommits: z
    .boolean()
    .describe(
      'False for share groups, groups that are not consumers, and projections that do not read Kafka',
    ),
  members: z.array(memberSchema).readonly(),
  topics: z.array(z.string()),
  partitionCount: z.int(),
  policy: policySchema.nullable().describe('As declared'),
  owner: z.string().nullable(),
  lag: offsetSchema.nullable(),
  lost: offsetSchema.nullable(),
  uncommitted: offsetSchema.nullable().describe('Offsets retained on partitions without a commit'),
  partial: z.boolean().describe('The totals leave out a partition that is unknown'),
  problem: problemSchema.nullable(),
  clocks: clocksSchema.nullable().describe('Null for a recording, and for a group that keeps no commits'),
  findings: z.array(findingSchema),
});
export type GroupSummary = z.output<typeof groupSummarySchema>;

/** A snapshot, judged. It keeps totals and findings; a group's rows are worked out again when asked for. */
export interface Assessment {
  snapshot: Snapshot;
  knowledge: Knowledge;
  /** In the order of their ids. */
  groups: ReadonlyMap<string, GroupSummary>;
  /** Worst first. One may name a group that has gone, and so is not in `groups`. */
  findings: readonly Finding[];
  /** From a topic to the ids of the groups that read it or have commits on it. */
  readers: ReadonlyMap<string, readonly string[]>;
  /** The age of the oldest record at or after a commit; null when it is not known. */
  timeLagAt(partition: TopicPartition, committed: bigint): TimeLag | null;
}

export function summarise(facts: GroupFacts): GroupSummary {
  const { group, profile, rows, leftovers } = facts;
  const now = facts.snapshot.scannedAt;
  const { lag, lost, uncommitted, partial } = group.counted ? countedTotals(group.counted) : totalsOf(rows);
  const findings: Finding[] = [];
  for (const rule of RULES) {
    const finding = rule(facts);
    if (finding) findings.push(finding);
  }
  findings.push(...sourceFindings({ group, profile, rows, now }));
  return {
    id: group.id,
    state: group.state,
    type: group.type,
    protocolType: group.protocolType,
    keepsCommits: keepsCommits(group),
    members: group.members,
    topics: topicsOf(rows).concat(topicsOf(leftovers)),
    partitionCount: rows.length,
    policy: profile.policy,
    owner: profile.owner,
    lag,
    lost,
    uncommitted,
    partial: partial || group.problem !== null,
    problem: group.problem,
    clocks: countedClocks(group, now),
    findings: findings.sort(worstFirst),
  };
}

/** In the order of their ids, one at a time, so that a server can let requests in between them. */
export function* summariesOf(snapshot: Snapshot, knowledge: Knowledge): Generator<GroupSummary> {
  for (const group of [...snapshot.groups.values()].sort((a, b) => compare(a.id, b.id))) {
    yield summarise(factsOf(group, snapshot, knowledge));
  }
}

export function assess(
  snapshot: Snapshot,
  knowledge: Knowledge,
  summaries: Iterable<GroupSummary> = summariesOf(snapshot, knowledge),
): Assessment {
  const groups = new Map<string, GroupSummary>();
  const readers = new Map<string, string[]>();
  for (const summary of summaries) {
    groups.set(summary.id, summary);
    for (const topic of summary.topics) append(readers, topic, summary.id);
  }
  const findings = [...groups.values()].flatMap((summary) => summary.findings).sort(worstFirst);
  return { snapshot, knowledge, groups, findings, readers, timeLagAt: () => null };
}

/** While a broker is not listing its groups, one that the scan lacks may well exist. */
export function requireGroup({ snapshot, groups }: Assessment, id: string): [GroupState, GroupSummary] {
  const [group, summary] = [snapshot.groups.get(id), groups.get(id)];
  if (group && summary) return [group, summary];
  const [problem] = snapshot.problems;
  if (problem)
    throw new Failure('unreachable', 'group-unknown', `Cannot tell if ${id} exists. ${problem.message}`);
  throw new Failure(
    'not-found',
    'group-not-found',
    `Group ${id} does not exist, or its commits have expired.`,
  );
}
