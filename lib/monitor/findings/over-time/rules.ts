import type { TimedFacts } from '@/lib/monitor/clocks/group-clocks';
import type { Finding } from '../finding';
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
