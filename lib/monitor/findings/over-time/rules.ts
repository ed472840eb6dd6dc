import type { TimedFacts } from '@/lib/monitor/clocks/group-clocks';
import type { ProbedLogs } from '@/lib/monitor/clocks/probed-log';
import { expectedPolicy } from '@/lib/model/clients';
import type { PartitionRow } from '@/lib/model/position';
import { namePartitions, type Finding } from '../finding';
import { commitsExpiring, lossNear } from './countdowns';
import { fallingBehind, rebalancing, stalled, stopped } from './progress';

/** A group with a stalled partition falls behind too, and the stall is the one to hear about. */
const losingGround = (timed: TimedFacts): Finding | null => stalled(timed) ?? fallingBehind(timed);

const BY_COMMITS = [lossNear, commitsExpiring, stopped, losingGround];

/** What is going on with a group now. The commits of one that is declared never to commit say nothing of that. */
export function findingsOverTime(timed: TimedFacts): Finding[] {
  if (timed.group.problem) return [];
  const rules = timed.profile.commits === 'never' ? [rebalancing] : [...BY_COMMITS, rebalancing];
  return rules.flatMap((rule) => rule(timed) ?? []);
}

/** How the next scan's rules learn what is open. */
export function openKinds(findings: readonly Finding[]): string[] {
  return findings.flatMap(({ kind, severity }) =>
    severity === 'critical' ? [kind, `critical ${kind}`] : kind,
  );
}

/** When retention takes the last marker of a quiet topic, the commit falls below the start with nothing lost. */
export function withoutMarkerLoss(
  findings: readonly Finding[],
  { rows, group, profile }: TimedFacts,
  logs: ProbedLogs,
): Finding[] {
  const harmless = (row: PartitionRow): boolean => {
    const log = logs.of(row);
    return log !== undefined && row.commit !== null && log.heldOnlyMarkers(row.commit.offset, log.logStart);
  };
  return findings.map((finding) => {
    const below =
      finding.kind === 'retention-gap' ? rows.filter(({ position }) => position === 'below-start') : [];
    if (below.length === 0 || !below.every(harmless)) return finding;
    const { lost, ...rest } = finding;
    const message = `${group.id} has a commit below the log start of ${namePartitions(below)}, but only transaction markers were deleted unread.`;
    // Its next start is still out of range, which matters once records wait.
    const atStake =
      group.members.length === 0 &&
      expectedPolicy(profile)?.policy !== 'earliest' &&
      below.some(({ lag }) => lag);
    return { ...rest, severity: atStake ? 'warning' : 'info', label: 'Below log start', message };
  });
}
