import { samePerson } from '@/lib/api/session';
import { Failure } from '@/lib/errors';
import { approvalText, isOpen, isUnwritten, pinned } from './plan/approval';
import type { Approval, Plan } from './plan/plan';
import type { PlanRecord } from './plan/record';
import { needsApproval, review } from './plan/review';
import { requireLive } from '@/lib/runtime/cluster';
import { groupKeyOf } from './tables/keys';
import { formatUtc, isoTime } from '@/lib/text/time';
import { LOCK_PATIENCE_MS, withVerdict } from './apply';
import { circumstancesOf } from './circumstances';
import { readFor, recordOf, rulesOf, type Actor, type Desk } from './desk';
import { withGroupLock } from './lock';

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
  const message = `An approval takes two people, and "${user}" could be anyone. Sign in as yourself, or use a token of your own.`;
  return new Failure('forbidden', 'not-a-person', message);
}

/** Under the group's lock, so that no decision can cross an apply, or another decision. */
async function amend(
  desk: Desk,
  plan: Plan,
  change: (record: PlanRecord) => PlanRecord | Promise<PlanRecord>,
): Promise<Plan> {
  const { id } = plan;
  if (plan.cluster !== desk.cluster.name) {
    throw refused('other-cluster', `Plan ${id} was previewed on ${plan.cluster}, and is approved there.`);
  }
  return withGroupLock(desk.runtime.store, groupKeyOf(plan), LOCK_PATIENCE_MS, async (save) => {
    const record = await change(await recordOf(desk, id));
    await save(record);
    return record.plan;
  });
}

/** The audit's entry for an earlier refusal stays as it was written. */
function withApproval(record: PlanRecord, approval: Approval): PlanRecord {
  return { ...record, attemptId: null, plan: { ...record.plan, approval } };
}

function assertUnwritten(plan: Plan): void {
  if (isUnwritten(plan)) return;
  const advice = plan.status === 'waiting' ? ' To stop it, cancel it.' : '';
  throw refused('approval-closed', `It is too late for that: the plan's status is ${plan.status}.${advice}`);
}

function openApproval(plan: Plan): Approval {
  assertUnwritten(plan);
  if (!plan.approval) throw refused('approval-not-asked', 'Nobody has asked for approval of this plan.');
  if (!isOpen(plan)) throw refused('approval-closed', approvalText(plan.approval));
  return plan.approval;
}

function assertAskable(desk: Desk, { plan, authors }: PlanRecord): void {
  if (!needsApproval(plan, rulesOf(desk.cluster))) {
    throw refused('approval-not-needed', `${plan.cluster} does not require approval. Apply the plan.`);
  }
  assertUnwritten(plan);
  if (plan.approval) {
    throw refused('approval-asked', `${approvalText(plan.approval)} To ask anew, preview it again.`);
  }
  if (Date.parse(plan.expiresAt) <= Date.now()) {
    throw refused(
      'preview-expired',
      `The preview ran out at ${formatUtc(plan.expiresAt)}. Preview it again.`,
    );
  }
  if (authors.length === 0) {
    throw refused(
      'author-unknown',
      `"${plan.createdBy}" previewed this, and could be anyone. Preview it again yourself.`,
    );
  }
}

/** The guards run first, so that nobody is asked about a plan that could not be applied. */
export async function askForApproval(desk: Desk, preview: Plan, actor: Actor, given?: string): Promise<Plan> {
  if (actor.identities.length === 0) throw notAPerson(actor);
  return amend(desk, preview, async (stored) => {
    assertAskable(desk, stored);
    const reading = await readFor(desk, stored);
    const verdict = review(stored, await circumstancesOf(desk, stored.plan, reading));
    const [blocker] = verdict.canWait ? [] : verdict.blockers;
    if (blocker) throw refused(blocker.code, verdict.blockers.map(({ message }) => message).join(' '));
    const reason = given || stored.plan.reason;
    if (verdict.needsReason && !reason) {
      throw refused(
        'reason-required',
        'A reason is required. Give one for the approver: --reason, or reason.',
      );
    }
    const { plan } = withVerdict(stored, verdict);
    const untried = { status: 'preview', requestedAt: null, requestedBy: null, finishedAt: null } as const;
    return withApproval(
      {
        ...stored,
        authors: [...new Set([...stored.authors, ...actor.identities])],
        plan: { ...pinned(plan), ...untried, reason },
      },
      {
        status: 'requested',
        askedBy: actor.user,
        askedAt: isoTime(Date.now()),
        reason,
        approvedBy: null,
        approvedAt: null,
        closedBy: null,
        closedAt: null,
        comment: null,
        expiresAt: plan.expiresAt,
      },
    );
  });
}

export function approvePlan(desk: Desk, plan: Plan, actor: Actor, comment?: string): Promise<Plan> {
  const { approvalValidFor } = requireLive(desk.cluster).config.guards;
  return amend(desk, plan, (record) => {
    const approval = openApproval(record.plan);
    const barred = bar(actor, record.authors);
    if (barred) throw barred;
    if (approval.status === 'approved') throw refused('approval-closed', approvalText(approval));
    const now = Date.now();
    return withApproval(record, {
      ...approval,
      status: 'approved',
      approvedBy: actor.user,
      approvedAt: isoTime(now),
      comment: comment || null,
      expiresAt: isoTime(Math.min(now + approvalValidFor, Date.parse(approval.expiresAt))),
    });
  });
}

function closed(
  record: PlanRecord,
  { user }: Actor,
  ending: Pick<Approval, 'status' | 'comment'>,
): PlanRecord {
  const approval = openApproval(record.plan);
  return withApproval(record, { ...approval, ...ending, closedBy: user, closedAt: isoTime(Date.now()) });
}

/** Any operator of the group may say no, even after another has said yes. */
export function rejectPlan(desk: Desk, plan: Plan, actor: Actor, reason: string): Promise<Plan> {
  return amend(desk, plan, (record) => closed(record, actor, { status: 'rejected', comment: reason }));
}

export function withdrawPlan(desk: Desk, plan: Plan, actor: Actor): Promise<Plan> {
  return amend(desk, plan, (record) => {
    const { askedBy, comment } = openApproval(record.plan);
    if (isOwn(actor, record.authors)) return closed(record, actor, { status: 'withdrawn', comment });
    throw new Failure('forbidden', 'not-own-plan', `This is the request of ${askedBy}. You can reject it.`);
  });
}
