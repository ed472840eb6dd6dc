import { Failure } from '@/lib/errors';
import { samePerson } from '@/lib/permissions';
import { formatUtc, isoTime } from '@/lib/text/time';
import { counted } from '@/lib/text/words';
import { findPlan, type Actor, type ResetContext } from './context';
import { freshFacts } from './facts';
import { needsApproval } from './guards/consent';
import { review, type Review } from './guards/review';
import { LOCK_PATIENCE_MS, withGroupLock } from './lock';
import { approvalText, isOpen, isUnwritten } from './plan/approval';
import { noticesOf } from './plan/checks';
import type { Plan, Unwritten } from './plan/plan';
import { viewOf } from './plan/show';
import { withApproval } from './plan/states';
import type { Approval, Notice, Totals } from './plan/view';

function refused(code: string, message: string): Failure {
  return new Failure('refused', code, message);
}

export function isOwn({ identities }: Actor, authors: readonly string[]): boolean {
  return samePerson(identities, authors);
}

/** Why this actor cannot be the second person, roles aside. */
export function bar(actor: Actor, authors: readonly string[]): Failure | null {
  if (isOwn(actor, authors)) {
    const message = 'You previewed this plan or asked for its approval, so somebody else has to approve it.';
    return new Failure('forbidden', 'own-plan', message);
  }
  return actor.isPerson ? null : notAPerson(actor);
}

function notAPerson({ user }: Actor): Failure {
  const message = `An approval takes two people, and "${user}" could be anyone. Sign in as yourself, or use a token with an owner.`;
  return new Failure('forbidden', 'not-a-person', message);
}

/** Under the group's lock, so that no decision can cross an apply, or another decision. */
async function amend(
  context: ResetContext,
  { proposal }: Plan,
  change: (plan: Unwritten) => Plan | Promise<Plan>,
): Promise<Plan> {
  const { id, cluster } = proposal;
  if (cluster !== context.cluster.name) {
    throw refused('other-cluster', `Plan ${id} was previewed on ${cluster}, and is approved there.`);
  }
  return withGroupLock(context.store, proposal, LOCK_PATIENCE_MS, async (lock) => {
    const plan = await findPlan(context, id);
    if (!isUnwritten(plan)) {
      const advice = plan.status === 'waiting' ? ' To stop it, cancel it.' : '';
      throw refused('approval-closed', `It is too late for that: the plan is ${plan.status}.${advice}`);
    }
    const changed = await change(plan);
    await lock.save(changed);
    return changed;
  });
}

function openApproval(plan: Plan): Approval {
  if (!plan.approval) throw refused('approval-not-asked', 'Nobody has asked for approval of this plan.');
  if (!isOpen(plan)) throw refused('approval-closed', approvalText(plan.approval));
  return plan.approval;
}

/** What the plan would do if it were applied now, or armed where its group runs. */
export interface Outlook {
  totals: Totals;
  /** Why it could not be applied, whoever approved it. */
  obstacle: Notice | null;
  /** What an approver has to accept beyond the request. */
  growth: string | null;
}

async function reviewNow(context: ResetContext, plan: Plan): Promise<Review> {
  const allowed = { whenStopped: plan.verdict.canWait, assumeStopped: false };
  return review(plan, await freshFacts(context, plan.proposal), context.cluster.rules, allowed);
}

function outlookOf({ proposal }: Plan, { verdict, effect }: Review): Outlook {
  const blockers = verdict.canWait ? [] : noticesOf(verdict.checks, 'failed');
  const [first] = blockers;
  const [then, now] = [proposal.totals.replays, effect.totals.replays];
  const growth = `The group has read on: this now replays ${counted(now, 'record')}, and the request was for ${counted(then, 'record')}.`;
  return {
    totals: effect.totals,
    obstacle: first ? { code: first.code, message: blockers.map(({ message }) => message).join(' ') } : null,
    growth: now > then ? growth : null,
  };
}

export async function outlookFor(context: ResetContext, plan: Plan): Promise<Outlook> {
  return outlookOf(plan, await reviewNow(context, plan));
}

function assertAskable({ cluster }: ResetContext, plan: Plan): void {
  const { proposal, approval, authors } = plan;
  if (!needsApproval(plan, cluster.rules)) {
    throw refused('approval-not-needed', `${cluster.name} does not require approval. Apply the plan.`);
  }
  if (approval) throw refused('approval-asked', `${approvalText(approval)} To ask anew, preview it again.`);
  if (Date.parse(proposal.expiresAt) <= Date.now()) {
    throw refused(
      'preview-expired',
      `The preview ran out at ${formatUtc(proposal.expiresAt)}. Preview it again.`,
    );
  }
  if (authors.length === 0) {
    const message = `"${proposal.createdBy}" previewed this, and could be anyone. Preview it again yourself.`;
    throw refused('author-unknown', message);
  }
}

/** The guards run first, so that nobody is asked about a plan that could not be applied. */
export async function askForApproval(
  context: ResetContext,
  preview: Plan,
  actor: Actor,
  given?: string,
): Promise<Plan> {
  if (actor.identities.length === 0) throw notAPerson(actor);
  return amend(context, preview, async (plan) => {
    assertAskable(context, plan);
    const reviewed = await reviewNow(context, plan);
    const { obstacle } = outlookOf(plan, reviewed);
    if (obstacle) throw refused(obstacle.code, obstacle.message);
    const reason = given || viewOf(plan).reason;
    if (reviewed.verdict.needsReason && !reason) {
      throw refused(
        'reason-required',
        'A reason is required. Give one for the approver: --reason, or reason.',
      );
    }
    const authors = [...new Set([...plan.authors, ...actor.identities])];
    return withApproval({ ...plan, authors }, reviewed, {
      status: 'requested',
      askedBy: actor.user,
      askedAt: isoTime(Date.now()),
      reason,
      approvedBy: null,
      approvedAt: null,
      approvedTotals: null,
      closedBy: null,
      closedAt: null,
      comment: null,
      expiresAt: plan.proposal.expiresAt,
    });
  });
}

export interface ApproveRequest {
  comment?: string;
  /** Accepts that a replay has grown since the request, because the group has read on. */
  acknowledge?: boolean;
}

/** The guards run again, so that nobody approves numbers that no longer hold. */
export function approvePlan(
  context: ResetContext,
  request: Plan,
  actor: Actor,
  given: ApproveRequest = {},
): Promise<Plan> {
  return amend(context, request, async (plan) => {
    const approval = openApproval(plan);
    const barred = bar(actor, plan.authors);
    if (barred) throw barred;
    if (approval.status === 'approved') throw refused('approval-closed', approvalText(approval));
    const { totals, obstacle, growth } = await outlookFor(context, plan);
    if (obstacle) throw refused(obstacle.code, obstacle.message);
    if (growth && !given.acknowledge) {
      throw refused('approval-outdated', `${growth} To approve that, add --acknowledge, or acknowledge.`);
    }
    const now = Date.now();
    const expiresAt = Math.min(now + context.cluster.rules.approvalValidFor, Date.parse(approval.expiresAt));
    return withApproval(plan, plan, {
      ...approval,
      status: 'approved',
      approvedBy: actor.user,
      approvedAt: isoTime(now),
      approvedTotals: totals,
      comment: given.comment || null,
      expiresAt: isoTime(expiresAt),
    });
  });
}

function closed(plan: Unwritten, { user }: Actor, ending: Pick<Approval, 'status' | 'comment'>): Plan {
  return withApproval(plan, plan, {
    ...openApproval(plan),
    ...ending,
    closedBy: user,
    closedAt: isoTime(Date.now()),
  });
}

/** Any operator of the group may say no, even after another has said yes. */
export function rejectPlan(
  context: ResetContext,
  request: Plan,
  actor: Actor,
  reason: string,
): Promise<Plan> {
  return amend(context, request, (plan) => closed(plan, actor, { status: 'rejected', comment: reason }));
}

export function withdrawPlan(context: ResetContext, request: Plan, actor: Actor): Promise<Plan> {
  return amend(context, request, (plan) => {
    const { askedBy, comment } = openApproval(plan);
    if (isOwn(actor, plan.authors)) return closed(plan, actor, { status: 'withdrawn', comment });
    throw new Failure('forbidden', 'not-own-plan', `This is the request of ${askedBy}. You can reject it.`);
  });
}
