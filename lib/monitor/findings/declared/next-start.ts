import { counted, listed } from '@/lib/text/words';
import { expectedPolicy, traitsOf } from '@/lib/model/clients';
import { forecast } from '@/lib/model/forecast';
import { namePartitions, topicsOf, type PartitionRow } from '@/lib/model/position';
import { sumKnown } from '@/lib/model/values';
import { evidenceOf, type Finding, type FindingAction } from '../finding';
import type { GroupFacts } from '../group-facts';
import { decidingPolicy, LARGE_BACKLOG, totalOnStart, uncommitted } from './uncommitted';

/** `latest`, or `latest (the default of Java)` */
export function namePolicy({ profile }: GroupFacts): string {
  const { policy, basis } = expectedPolicy(profile) ?? {};
  return basis === 'client-default' ? `${policy} (the default of ${traitsOf(profile).name})` : `${policy}`;
}

function seed(
  { group }: GroupFacts,
  rows: readonly PartitionRow[],
  label: string,
  mode: string,
): FindingAction {
  const params = { group: group.id, topic: topicsOf(rows), only: 'uncommitted', mode };
  return { label, page: '/reset', params: group.state === 'Dead' ? { ...params, create: 'true' } : params };
}

function skipped(
  facts: GroupFacts,
  rows: readonly PartitionRow[],
  where: string,
): Omit<Finding, 'kind' | 'label'> {
  const { id, members } = facts.group;
  const skips = totalOnStart(facts, rows, 'skips');
  const when =
    members.length > 0
      ? 'it starts at the end there, with no error, and a restart before its first commit does so again'
      : 'its next start jumps to the end there, with no error';
  return {
    severity: 'warning',
    group: id,
    message: `${id} is set to skip up to ${counted(skips, 'record')} on ${where}.`,
    detail: `It has no commit there and its policy is ${namePolicy(facts)}, so ${when}.`,
    evidence: evidenceOf(rows, skips),
    action: seed(facts, rows, 'Seed the commits', 'earliest'),
  };
}

export function newTopicSkipped(facts: GroupFacts): Finding | null {
  const rows = uncommitted(facts).newTopics;
  if (rows.length === 0) return null;
  const topics = topicsOf(rows);
  const where = `${listed(topics)}, which ${topics.length === 1 ? 'matches' : 'match'} its pattern`;
  return { kind: 'new-topic-skipped', label: 'Skips a topic', ...skipped(facts, rows, where) };
}

export function newPartitionSkipped(facts: GroupFacts): Finding | null {
  const rows = uncommitted(facts).newPartitions;
  if (rows.length === 0) return null;
  const where = `${namePartitions(rows)}, which ${rows.length === 1 ? 'looks' : 'look'} newly added`;
  return { kind: 'new-partition-skipped', label: 'Skips a partition', ...skipped(facts, rows, where) };
}

/** A commit out of range fails too, which the finding for that position says. */
export function failsOnStart(facts: GroupFacts): Finding | null {
  if (decidingPolicy(facts) !== 'none') return null;
  const { group, profile } = facts;
  const errorOn = (row: PartitionRow): string[] => {
    const item = forecast(row, 'none', profile);
    return item.action === 'fail' ? [item.error] : [];
  };
  const { failing } = uncommitted(facts);
  const truncated = facts.rows.filter((row) => row.position === 'in-range' && errorOn(row).length > 0);
  const rows = [...failing, ...truncated];
  if (rows.length === 0) return null;
  const causes = [
    failing.length > 0 && `it has no commit on ${namePartitions(failing)}`,
    truncated.length > 0 &&
      `the leader epoch of its commit does not fit the log of ${namePartitions(truncated)}`,
  ];
  return {
    kind: 'fails-on-start',
    severity: group.members.length > 0 ? 'warning' : 'critical',
    group: group.id,
    label: 'Fails on start',
    message: `${group.id} will fail on its next start: ${causes.filter(Boolean).join(', and ')}.`,
    detail: `Its policy is none, so it raises ${listed([...new Set(rows.flatMap(errorOn))])} until each of them has a valid commit.`,
    evidence: evidenceOf(rows, null),
    action:
      failing.length > 0
        ? seed(facts, failing, 'Seed the commits', 'earliest')
        : { label: 'Choose the offsets', page: '/reset', params: { group: group.id, topic: topicsOf(rows) } },
  };
}

const SIDE_EFFECTS = 'If these records were processed before, their side effects happen again.';

export function largeReplay(facts: GroupFacts): Finding | null {
  const { id, members } = facts.group;
  const common = { kind: 'large-replay', group: id, label: 'Large replay' } as const;
  const { replayed } = uncommitted(facts);
  if (replayed.length > 0) {
    const reads = totalOnStart(facts, replayed, 'reads');
    return {
      ...common,
      severity: 'warning',
      message: `${id} will read a backlog of up to ${counted(reads, 'record')} on ${namePartitions(replayed)} when it starts.`,
      detail: `It has no commit there and its policy is ${namePolicy(facts)}. ${SIDE_EFFECTS}`,
      evidence: evidenceOf(replayed, reads),
      action: seed(facts, replayed, 'Choose where it starts', 'latest'),
    };
  }
  if (members.length > 0 || traitsOf(facts.profile).checkpointsDecide) return null;
  const rewound = facts.rows.filter(({ commit, log, lag }) => lag && commit?.offset === log.logStart);
  const lag = sumKnown(rewound.map((row) => row.lag)) ?? 0n;
  if (lag < LARGE_BACKLOG) return null;
  return {
    ...common,
    // Someone most likely chose this.
    severity: 'info',
    message: `${id} will read a backlog of up to ${counted(lag, 'record')} on ${namePartitions(rewound)} when it starts.`,
    detail: `Its commits are at the oldest record, as after a reset to earliest. ${SIDE_EFFECTS}`,
    evidence: evidenceOf(rewound, lag),
    action: {
      label: 'Choose where it starts',
      page: '/reset',
      params: { group: id, topic: topicsOf(rewound) },
    },
  };
}
