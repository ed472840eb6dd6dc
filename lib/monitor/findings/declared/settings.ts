import { formatDuration } from '@/lib/text/time';
import { counted, listed } from '@/lib/text/words';
import { traitsOf } from '@/lib/model/clients';
import { topicsMatching } from '@/lib/model/pattern';
import { topicsOf } from '@/lib/model/position';
import { evidenceOf, type Finding } from '../finding';
import type { GroupFacts } from '../group-facts';
import { namePolicy } from './next-start';
import { decidingPolicy } from './uncommitted';

export function patternWithLatest(facts: GroupFacts): Finding | null {
  const { group, profile, snapshot } = facts;
  const pattern =
    profile.pattern ?? group.members.find((member) => member.subscribedPattern)?.subscribedPattern;
  if (!pattern || decidingPolicy(facts) !== 'latest') return null;
  const matched = new Set(
    profile.pattern === null ? topicsOf(facts.rows) : topicsMatching(snapshot, pattern, profile.client),
  );
  return {
    kind: 'pattern-with-latest',
    severity: 'warning',
    group: group.id,
    label: 'Pattern with latest',
    message: `${group.id} subscribes to ${pattern} (${counted(matched.size, 'topic')} now) under ${namePolicy(facts)}, so it skips the first records of each new topic.`,
    detail:
      'Records written before the group notices the topic are skipped, with no error. Use earliest, or commit offset 0 for a topic before producers start.',
    evidence: evidenceOf(
      facts.rows.filter(({ topic }) => matched.has(topic)),
      null,
    ),
    action: {
      label: 'What if a topic is added',
      page: '/what-if',
      params: { scenario: 'topic-added', group: group.id },
    },
  };
}

function afterExpiry(facts: GroupFacts): string {
  const policy = decidingPolicy(facts);
  switch (policy) {
    case null:
      return 'starts by its policy, which is not declared';
    case 'latest':
      return 'skips all that it has not read, under latest';
    case 'earliest':
      return 'reads everything again, under earliest';
    case 'none':
      return 'fails to start, under none';
    default:
      return `starts at a point in time, under ${policy}`;
  }
}

export function commitsExpireInDowntime(facts: GroupFacts): Finding | null {
  const { group, profile, snapshot } = facts;
  const [downtime, retention] = [profile.maxDowntimeMs, snapshot.settings.offsetsRetentionMs];
  if (group.traits.neverExpires) return null;
  if (downtime === null || retention === null || retention >= downtime) return null;
  const { rows } = facts;
  if (rows.length === 0 || profile.commits === 'never' || traitsOf(profile).checkpointsDecide) return null;
  return {
    kind: 'downtime-exceeds-commit-retention',
    severity: 'warning',
    group: group.id,
    label: 'Commits can expire',
    message: `${group.id} may be down for ${formatDuration(downtime)}, but the brokers keep a stopped group's commits for ${formatDuration(retention)}.`,
    detail: `After that it ${afterExpiry(facts)}. Raise offsets.retention.minutes to ${Math.ceil(downtime / 60_000)} or more.`,
    evidence: evidenceOf(rows, null),
    action: {
      label: 'What if the commits expire',
      page: '/what-if',
      params: { scenario: 'commits-expire', group: group.id },
    },
  };
}

export function recordsExpireInDowntime(facts: GroupFacts): Finding | null {
  const downtime = facts.profile.maxDowntimeMs;
  if (downtime === null) return null;
  const { group, snapshot, rows } = facts;
  const short = topicsOf(rows)
    .flatMap((topic) => {
      const { deletes, ms = 'unlimited' } = snapshot.topics.get(topic)?.retention ?? {};
      return deletes && ms !== 'unlimited' && ms < downtime ? { topic, ms } : [];
    })
    .sort((a, b) => a.ms - b.ms);
  const [shortest] = short;
  if (!shortest) return null;
  const topics = new Set(short.map(({ topic }) => topic));
  const keep = topics.size === 1 ? 'keeps records for' : 'keep records for as little as';
  return {
    kind: 'downtime-exceeds-topic-retention',
    severity: 'warning',
    group: group.id,
    label: 'Retention too short',
    message: `${group.id} may be down for ${formatDuration(downtime)}, but ${listed([...topics])} ${keep} ${formatDuration(shortest.ms)}.`,
    detail: `An outage that long can lose ${formatDuration(downtime - shortest.ms)} of records, under any policy. Raise retention.ms to more than ${downtime}.`,
    evidence: evidenceOf(
      rows.filter(({ topic }) => topics.has(topic)),
      null,
    ),
    action: { label: 'See the topic', page: '/topic', params: { name: shortest.topic } },
  };
}
