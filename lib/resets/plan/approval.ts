import { formatUtc } from '@/lib/text/time';
import { about, failed } from './checks';
import type { Approval, Change, Check, Plan } from './plan';

const APPROVAL_REQUIRED = 'approval-required';

const PINNED_RULE =
  'Commits move while a group shuts down, but the approved offsets stand, also for earliest and latest. ' +
  "It is refused if a shift's base has moved, if a skip has turned into a rewind or a rewind into a skip, " +
  'or if a partition chosen as uncommitted or out of range has been committed since.';

type Approvable = Pick<Plan, 'status' | 'approval'>;

/** What is approved is the offsets themselves, so earliest and latest do not follow the log. */
export function pinned(plan: Plan): Plan {
  const changes = plan.changes.map((change): Change =>
    change.basis === 'earliest' || change.basis === 'latest' ? { ...change, basis: 'fixed' } : change,
  );
  return { ...plan, changes, needsApproval: true, whenStoppedRule: PINNED_RULE };
}

/** Nothing has been written or armed, so it can still be applied. */
export function isUnwritten({ status }: Pick<Plan, 'status'>): boolean {
  return status === 'preview' || status === 'refused';
}

/** Somebody has yet to decide on it, or to apply it. */
export function isOpen(subject: Approvable): boolean {
  const status = subject.approval?.status;
  return isUnwritten(subject) && (status === 'requested' || status === 'approved');
}

/** Expiry is worked out on reading, so that no process has to be running when the time comes. */
export function asOf<Subject extends Approvable>(subject: Subject, now: number): Subject {
  const { approval } = subject;
  if (!approval || !isOpen(subject) || Date.parse(approval.expiresAt) > now) return subject;
  return { ...subject, approval: { ...approval, status: 'expired' } };
}

/** Where an approval stands, in a sentence. */
export function approvalText(approval: Approval): string {
  const { status, askedBy, approvedBy, closedBy, comment, expiresAt } = approval;
  switch (status) {
    case 'requested':
      return `${askedBy} has asked for approval, and nobody has decided yet.`;
    case 'approved':
      return `${approvedBy} has approved it${comment ? `: ${comment}` : '.'}`;
    case 'rejected':
      return `${closedBy} has rejected it: ${comment}`;
    case 'withdrawn':
      return `${closedBy} has withdrawn the request.`;
    case 'expired':
      return `The ${approvedBy === null ? 'request' : `approval by ${approvedBy}`} ran out at ${formatUtc(expiresAt)}.`;
  }
}

/** Why a plan that needs approval may not be written through the cluster of this name. */
export function approvalChecks({ approval, cluster }: Plan, through: string): Check[] {
  const title = 'A second person has to approve this';
  if (cluster !== through) {
    const detail = `It was previewed on ${cluster}, and an approval counts only there. Preview it again.`;
    return [failed(APPROVAL_REQUIRED, title, detail)];
  }
  if (!approval) {
    const detail = 'Ask for that on its page, or through the server with --server and --ask-approval.';
    return [failed(APPROVAL_REQUIRED, title, detail)];
  }
  if (approval.status === 'approved') return [];
  if (approval.status === 'requested') return [failed('approval-pending', title, approvalText(approval))];
  return [failed(`approval-${approval.status}`, 'It has no approval', approvalText(approval))];
}

/** The last word before a write: `changes` are what would be sent, and `plan` is what was approved. */
export function unapprovedChanges(plan: Plan, changes: readonly Change[]): Check[] {
  if (!plan.approval) return [];
  return about(
    changes.filter(({ to }, index) => to !== plan.changes[index]?.to),
    (names) =>
      failed(
        'approval-outdated',
        'This is no longer what was approved',
        `The plan has changed on ${names}. Preview it again, and ask anew.`,
      ),
  );
}
