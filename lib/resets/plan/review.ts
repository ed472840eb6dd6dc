import { formatUtc, isoTime } from '@/lib/text/time';
import { counted, formatCount } from '@/lib/text/words';
import type { Profile } from '@/lib/model/profile';
import { HAS_STOPPED, projectionChecks } from '@/lib/sources/projections/reset-rules';
import { pinned, unapprovedChanges } from './approval';
import { totalsFor, withLaterCommits, worstCase } from './changes';
import { failed, withChecks } from './checks';
import {
  COMMITS_MOVED,
  existenceChecks,
  expiryCheck,
  habitChecks,
  HAS_MEMBERS,
  memberCheck,
  quietCheck,
  renameChecks,
  type GroupPast,
} from './group-checks';
import { logChecks } from './log-checks';
import type { Check, Plan } from './plan';
import { driftChecks, rebased } from './rebase';
import { readingOf, type PlanRecord, type Reading } from './record';

export const NOTHING_TO_DO = 'nothing-to-do';

/** What a cluster's configuration asks of a plan. */
export interface Rules {
  /** Why nothing may be written here, or null. */
  readOnly: string | null;
  isProtected(group: string): boolean;
  quietPeriod: number;
  requireReason: boolean;
  requireApproval: boolean;
  acknowledgeSkipsAbove?: number;
  acknowledgeReplaysAbove?: number;
}

export interface Circumstances {
  reading: Reading;
  rules: Rules;
  profile: Profile;
  past: GroupPast;
  /** Another plan that is waiting for this group to stop. */
  rival: { id: string; deadline: string } | null;
}

export function permissionChecks({ plan, renamed }: PlanRecord, rules: Rules): Check[] {
  const guarded = [plan.group, ...(renamed ? [renamed.group] : [])].filter(rules.isProtected);
  return [
    ...(rules.readOnly === null ? [] : [failed('read-only', 'Writes are not allowed', rules.readOnly)]),
    ...guarded.map((group) =>
      failed('protected-group', 'The group is protected', `guards.protectedGroups covers ${group}.`),
    ),
  ];
}

/** The need stays with a plan, since another name with laxer guards may lead to the same Kafka. */
export function needsApproval(plan: Plan, rules: Rules): boolean {
  return plan.needsApproval || rules.requireApproval;
}

function acknowledgementFor(plan: Plan, rules: Rules): string | null {
  const { skips, replays } = worstCase(plan);
  const over = (verb: string, size: bigint, limit: number | undefined): string[] =>
    limit !== undefined && size > limit
      ? [
          `This ${verb} up to ${counted(size, 'record')}, more than the ${formatCount(limit)} set for this cluster.`,
        ]
      : [];
  const sentences = [
    ...(plan.projection ? [HAS_STOPPED] : []),
    ...over('skips', skips, rules.acknowledgeSkipsAbove),
    ...over('replays', replays, rules.acknowledgeReplaysAbove),
  ];
  return sentences.join(' ') || null;
}

function rivalChecks(rival: Circumstances['rival']): Check[] {
  if (!rival) return [];
  const detail = `Plan ${rival.id} waits until ${formatUtc(rival.deadline)}, and would write over this. Cancel it first.`;
  return [failed('plan-waiting', 'Another plan is waiting for this group', detail)];
}

/**
 * The plan as it would be written now, with the verdict of every guard. The preview, applying and
 * firing an armed plan all come here, so they cannot disagree.
 */
export function review(record: PlanRecord, { reading, rules, profile, past, rival }: Circumstances): Plan {
  const { renamed, remarks } = record;
  const plan = needsApproval(record.plan, rules) ? pinned(record.plan) : record.plan;
  const armed = plan.status === 'waiting';
  // Nothing shows the members of a projection that has no consumer group, or that they have left.
  const seesMembers = reading.group?.projection?.group !== null;
  const changes = rebased(withLaterCommits(plan, reading), reading, armed);
  const commits = changes.some(({ to }) => to !== null);
  const isVoid = changes.length === 0 && plan.kind !== 'delete-group';
  const checks = [
    ...permissionChecks(record, rules),
    ...existenceChecks(plan, reading),
    ...(seesMembers ? [memberCheck(plan, reading, past)] : []),
    quietCheck(record, reading, rules.quietPeriod, armed),
    ...(armed ? driftChecks(plan, reading) : []),
    ...unapprovedChanges(plan, changes),
    ...renameChecks(record, renamed && readingOf(reading.snapshot, renamed.group, reading.at)),
    ...rivalChecks(rival),
    ...logChecks(record, changes, reading),
    ...remarks,
    ...(isVoid && !remarks.some(({ status }) => status === 'failed')
      ? [failed(NOTHING_TO_DO, 'There is nothing to change', 'No partition is in the scope.')]
      : []),
    ...habitChecks(profile, past),
    ...(plan.projection ? projectionChecks(changes, reading) : []),
    ...(commits && !plan.projection ? [expiryCheck(reading, profile, past)] : []),
  ];
  const sums = totalsFor(changes, reading);
  const reviewed = withChecks({ ...plan, changes, ...sums }, checks);
  return {
    ...reviewed,
    members: (reading.group?.members ?? []).map(({ id, clientId, host }) => ({ id, clientId, host })),
    needsReason: rules.requireReason,
    needsAcknowledgement: acknowledgementFor(reviewed, rules),
    canWait:
      seesMembers &&
      reviewed.blockers.length > 0 &&
      reviewed.blockers.every(({ code }) => passesOnStopping(code)),
    checkedAt: isoTime(reading.snapshot.scannedAt),
  };
}

export function passesOnStopping(code: string): boolean {
  return code === HAS_MEMBERS || code === COMMITS_MOVED;
}

/** What the person who applies a plan still owes. */
export function consentChecks(
  { needsReason, reason, needsAcknowledgement, projection }: Plan,
  acknowledged: boolean,
): Check[] {
  const checks: Check[] = [];
  if (needsReason && !reason) {
    checks.push(
      failed('reason-required', 'A reason is required', 'Give one for the audit: --reason, or reason.'),
    );
  }
  if (needsAcknowledgement !== null && !acknowledged) {
    const detail = `${needsAcknowledgement} Accept that with --acknowledge, or acknowledge.`;
    const title = projection ? 'Your word is needed' : 'A large change has to be acknowledged';
    checks.push(failed('acknowledgement-required', title, detail));
  }
  return checks;
}
