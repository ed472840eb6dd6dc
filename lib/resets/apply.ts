import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@/lib/errors';
import { approvalChecks, isUnwritten } from './plan/approval';
import { failed, pending, warning, withChecks } from './plan/checks';
import { HAS_MEMBERS } from './plan/group-checks';
import { OLD_GROUP_REMAINS, type Check, type Plan } from './plan/plan';
import type { PlanRecord } from './plan/record';
import { badRequest } from './plan/scope';
import { planRequestSchema } from './plan/request';
import { consentChecks, needsApproval, passesOnStopping, permissionChecks, review } from './plan/review';
import { prunePreviews, savePlan } from './tables/plans';
import { groupKeyOf, type GroupPlace } from './tables/keys';
import { DAY_MS, formatUtc, isoTime } from '@/lib/text/time';
import { circumstancesOf } from './circumstances';
import { readFor, recordOf, rulesOf, type Desk } from './desk';
import { audited, withGroupLock, type Save } from './lock';
import { previewPlan } from './preview';
import { readBackInterrupted, refuse, write } from './write';

const DEFAULT_DEADLINE_MS = 15 * 60_000;
const LONGEST_DEADLINE_MS = DAY_MS;

/** Long enough for the plan before to finish, or for the lease of a dead process to run out. */
export const LOCK_PATIENCE_MS = 60_000;

export interface Order {
  user: string;
  /** The group's id, as the user typed it. */
  confirm: string;
  reason?: string;
  acknowledge: boolean;
  whenStopped: boolean;
  /** In milliseconds from now. */
  deadline?: number;
}

/** Stores a preview, so that it can be applied and shared. */
export async function keepPreview({ runtime }: Desk, record: PlanRecord): Promise<Plan> {
  await audited(() =>
    runtime.store.transaction().execute(async (transaction) => {
      await prunePreviews(transaction, Date.now());
      await savePlan(transaction, record);
    }),
  );
  return record.plan;
}

function startAttempt(record: PlanRecord, { user, reason, acknowledge }: Order): PlanRecord {
  const plan: Plan = {
    ...record.plan,
    requestedAt: isoTime(Date.now()),
    requestedBy: user,
    reason: reason || record.plan.reason,
    deadline: null,
    finishedAt: null,
    secondLook: null,
  };
  return { ...record, plan, acknowledged: acknowledge, attemptId: randomUUID() };
}

/** Every way to a write passes this: applying, and firing an armed plan. */
export function missingApproval({ cluster }: Desk, plan: Plan): Check[] {
  return needsApproval(plan, rulesOf(cluster)) ? approvalChecks(plan, cluster.name) : [];
}

/** Refusals that need no word from Kafka. */
function formalChecks(desk: Desk, record: PlanRecord, { confirm }: Order): Check[] {
  const { group, expiresAt } = record.plan;
  const checks = [...permissionChecks(record, rulesOf(desk.cluster)), ...missingApproval(desk, record.plan)];
  if (confirm !== group) {
    checks.push(
      failed('not-confirmed', "The group's id was not confirmed", `Give ${group} exactly, as confirm.`),
    );
  }
  if (Date.parse(expiresAt) < Date.now()) {
    checks.push(
      failed(
        'preview-expired',
        'The preview is too old',
        `It ran out at ${formatUtc(expiresAt)}. Preview it again.`,
      ),
    );
  }
  return checks;
}

/** What the guards saw, on the offsets of the preview: those are what the next attempt is held to. */
export function withVerdict(
  record: PlanRecord,
  { checks, members, canWait, checkedAt, needsReason, needsAcknowledgement }: Plan,
): PlanRecord {
  const plan = { ...record.plan, members, canWait, checkedAt, needsReason, needsAcknowledgement };
  return { ...record, plan: withChecks(plan, checks) };
}

async function attempt(desk: Desk, save: Save, record: PlanRecord, order: Order): Promise<Plan> {
  for (;;) {
    const reading = await readFor(desk, record).catch(async (error: unknown) => {
      if (error instanceof Failure)
        await refuse(save, record, [failed(error.code, 'The guards could not run', error.message)]);
      throw error;
    });
    const circumstances = await circumstancesOf(desk, record.plan, reading);
    const plan = review(record, circumstances);
    const checks = [...plan.checks, ...consentChecks(plan, record.acknowledged)];
    const failures = checks.filter(({ status }) => status === 'failed');
    const judged = withVerdict(record, plan);
    if (order.whenStopped && plan.canWait && failures.every(({ code }) => passesOnStopping(code))) {
      const approvedUntil = plan.approval ? Date.parse(plan.approval.expiresAt) : Infinity;
      const deadline = isoTime(Math.min(Date.now() + (order.deadline ?? DEFAULT_DEADLINE_MS), approvedUntil));
      const armed = waiting({ ...judged, plan: { ...judged.plan, status: 'waiting', deadline } });
      await save(armed);
      return armed.plan;
    }
    if (failures.length > 0) return refuse(save, judged, checks);
    if (!checks.some(({ status }) => status === 'pending'))
      return write(desk, save, { ...record, plan }, reading);
    await sleep(Math.max(record.baseline.at + circumstances.rules.quietPeriod - Date.now(), 0) + 1);
  }
}

/** What an armed plan is waiting for is no blocker. */
export function waiting(record: PlanRecord): PlanRecord {
  const checks = record.plan.checks.map((check): Check => {
    if (!passesOnStopping(check.code)) return check;
    return check.code === HAS_MEMBERS
      ? { ...check, status: 'pending' }
      : pending('quiet', 'Nothing is committing', 'The commits are moving, and have to stand still first.');
  });
  return { ...record, plan: withChecks({ ...record.plan, canWait: false }, checks) };
}

/** The one way in which a plan reaches Kafka. A refusal is a plan with the status `refused`, and is in the audit. */
async function applyLocked(
  desk: Desk,
  place: GroupPlace,
  order: Order,
  load: () => Promise<PlanRecord>,
): Promise<Plan> {
  if (order.deadline !== undefined && (!order.whenStopped || order.deadline > LONGEST_DEADLINE_MS)) {
    throw badRequest('A deadline is for a plan that waits for its group to stop, and is at most 24 h.');
  }
  const patience = LOCK_PATIENCE_MS + rulesOf(desk.cluster).quietPeriod;
  const plan = await withGroupLock(desk.runtime.store, groupKeyOf(place), patience, async (save) => {
    const stored = await load();
    const { status, unsettled, cancelledBy } = stored.plan;
    if (status === 'cancelled') {
      throw new Failure(
        'refused',
        'plan-cancelled',
        `${cancelledBy} has cancelled this plan. Preview it again.`,
      );
    }
    if (unsettled) await readBackInterrupted(desk, save, stored);
    if (!isUnwritten(stored.plan)) return unsettled ? (await load()).plan : stored.plan;
    const record = startAttempt(stored, order);
    const refusals = formalChecks(desk, record, order);
    if (refusals.length === 0) return attempt(desk, save, record, order);
    // The audit gets the attempt, and the approver still sees the preview that was asked about.
    const isAwaited = stored.plan.approval?.status === 'requested';
    return refuse(isAwaited ? (refused) => save(refused, stored) : save, record, refusals);
  });
  return finishRename(desk, plan);
}

/** It is read again under the lock, and returned as it is if written or armed, so applying twice writes once. */
export function applyPlan(desk: Desk, plan: Plan, order: Order): Promise<Plan> {
  return applyLocked(desk, plan, order, () => recordOf(desk, plan.id));
}

/** For a preview that was never stored, so that no other process can have applied it. */
export function applyUnstored(desk: Desk, preview: PlanRecord, order: Order): Promise<Plan> {
  return applyLocked(desk, preview.plan, order, async () => preview);
}

/** Deletes the old group of a rename, by a plan of its own that is held to the commits that were copied. */
export async function finishRename(desk: Desk, plan: Plan): Promise<Plan> {
  const { to } = plan.request ?? {};
  if (to?.mode !== 'group' || !to.rename || plan.status !== 'applied' || plan.followUp !== null) return plan;
  return withGroupLock(desk.runtime.store, groupKeyOf(plan), LOCK_PATIENCE_MS, async (save) => {
    const record = await recordOf(desk, plan.id);
    const { renamed } = record;
    if (!renamed || record.plan.followUp !== null || record.plan.undoneBy !== null) return record.plan;
    const user = plan.requestedBy ?? plan.createdBy;
    const request = planRequestSchema.parse({ group: renamed.group, action: 'delete-group' });
    // Not the new id, which a reader of the old group may have no role for.
    const reason = plan.reason ?? `Renamed by plan ${plan.id}`;
    let [followUp, obstacle]: [string | null, string | undefined] = [null, undefined];
    try {
      const deletion = await previewPlan(
        desk,
        { user, identities: record.authors, isPerson: false },
        request,
      );
      // Whoever approved the rename approved both of its halves.
      const approved = { ...deletion.plan, approval: plan.approval };
      const kept = { ...deletion, plan: approved, baseline: renamed.baseline };
      followUp = (await keepPreview(desk, kept)).id;
      const done = await applyPlan(desk, approved, {
        user,
        confirm: renamed.group,
        reason,
        acknowledge: true,
        whenStopped: false,
      });
      if (done.status !== 'applied') obstacle = [...done.blockers, ...done.warnings][0]?.message ?? '';
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      obstacle = error.message;
    }
    const notes =
      obstacle === undefined
        ? []
        : [warning(OLD_GROUP_REMAINS, `${renamed.group} was copied, but not deleted`, obstacle)];
    const finished = withChecks({ ...record.plan, followUp }, [...record.plan.checks, ...notes]);
    await save({ ...record, plan: finished });
    return finished;
  });
}
