import { Failure } from '@/lib/errors';
import { failed } from './plan/checks';
import { relevantMoves } from './plan/group-checks';
import type { Check, Plan } from './plan/plan';
import { baselineOf, type PlanRecord, type Reading } from './plan/record';
import { consentChecks, review } from './plan/review';
import { choresOf, type DueChore } from './tables/plans';
import { clusterKeyOf, groupKeyOf } from './tables/keys';
import { toJson } from '@/lib/text/escapes';
import { formatUtc, isoTime } from '@/lib/text/time';
import { listed } from '@/lib/text/words';
import { finishRename, LOCK_PATIENCE_MS, missingApproval, waiting, withVerdict } from './apply';
import { circumstancesOf } from './circumstances';
import { findPlan, readFor, recordOf, rulesOf, type Desk } from './desk';
import { GROUP_BUSY, withGroupLock, type Save } from './lock';
import { readBackInterrupted, refuse, takeSecondLook, write } from './write';

function isOverdue({ deadline }: Plan): boolean {
  return deadline !== null && Date.parse(deadline) <= Date.now();
}

function overdueCheck({ deadline, members, checkedAt }: Plan): Check {
  const who = listed(
    members.map(({ clientId, id }) => clientId || id),
    5,
  );
  const last = who
    ? `At ${formatUtc(checkedAt)} its members were ${who}.`
    : 'It was not seen to stand still in time.';
  return failed(
    'deadline-passed',
    'The group did not stop in time',
    `The deadline was ${formatUtc(deadline ?? checkedAt)}. ${last}`,
  );
}

/** One look at an armed plan: it fires once the members have left and the commits have stood still. */
async function fireIfStopped(desk: Desk, save: Save, stored: PlanRecord, reading: Reading): Promise<void> {
  const moved = relevantMoves(stored, reading).length > 0;
  const record = moved ? { ...stored, baseline: baselineOf(reading) } : stored;
  const plan = review(record, await circumstancesOf(desk, record.plan, reading));
  const judged = waiting(withVerdict(record, plan));
  // While the group runs, a guard that fails may yet pass. Only the verdict on the stopped group counts.
  if (judged.plan.checks.some(({ status }) => status === 'pending')) {
    if (moved || toJson(plan.members) !== toJson(stored.plan.members)) await save(judged);
    return;
  }
  const checks = [
    ...plan.checks,
    ...consentChecks(plan, record.acknowledged),
    ...missingApproval(desk, plan),
  ];
  if (checks.some(({ status }) => status === 'failed')) await refuse(save, judged, checks);
  else await write(desk, save, { ...record, plan }, reading);
}

async function attendArmed(desk: Desk, { id, groupKey }: DueChore): Promise<void> {
  const before = await recordOf(desk, id);
  // Two names may lead to one Kafka, and a plan fires under the guards of the name that it was made on.
  const ownCluster = desk.runtime.clusters.get(before.plan.cluster) ?? desk.cluster;
  // A process that may not write leaves the plan to one that may.
  const mayFire = ownCluster === desk.cluster && rulesOf(desk.cluster).readOnly === null;
  if (!mayFire && !isOverdue(before.plan)) return;
  // Read outside the lock, so that a slow cluster does not hold up a cancellation.
  const reading = isOverdue(before.plan) ? null : await readFor(desk, before);
  await withGroupLock(desk.runtime.store, groupKey, 0, async (save) => {
    const record = await recordOf(desk, id);
    if (record.plan.status !== 'waiting' || record.attemptId !== before.attemptId) return;
    if (!reading || isOverdue(record.plan)) await refuse(save, record, [overdueCheck(record.plan)]);
    else await fireIfStopped(desk, save, record, reading);
  });
  if (before.renamed) await finishRename(desk, await findPlan(desk, id));
}

/** Does one step of what a plan still needs, unless another process or plan has the group just now. */
export async function attend(desk: Desk, due: DueChore): Promise<void> {
  if (due.chore === 'second-look' && Date.parse(due.at ?? '') > Date.now()) return;
  try {
    if (due.chore === 'fire') return await attendArmed(desk, due);
    await withGroupLock(desk.runtime.store, due.groupKey, 0, async (save) => {
      const record = await recordOf(desk, due.id);
      const { unsettled, secondLook } = record.plan;
      if (unsettled) await readBackInterrupted(desk, save, record);
      else if (due.chore === 'second-look' && secondLook?.status === 'due')
        await takeSecondLook(desk, save, record);
    });
  } catch (error) {
    if (!(error instanceof Failure && error.code === GROUP_BUSY)) throw error;
  }
}

/** For a command that waits on its own plan. */
export async function attendTo(desk: Desk, plan: Plan): Promise<void> {
  const due = (await choresOf(desk.runtime.store, clusterKeyOf(plan))).find(({ id }) => id === plan.id);
  if (due) await attend(desk, due);
}

/** For a command: brings the audit up to date after a process was killed. It never writes to Kafka. */
export async function catchUp(desk: Desk, clusterKey: string): Promise<void> {
  for (const due of await choresOf(desk.runtime.store, clusterKey)) {
    if (due.chore !== 'fire' || Date.parse(due.at ?? '') <= Date.now()) await attend(desk, due);
  }
}

export async function cancelPlan(desk: Desk, id: string, user: string): Promise<Plan> {
  const groupKey = groupKeyOf(await findPlan(desk, id));
  return withGroupLock(desk.runtime.store, groupKey, LOCK_PATIENCE_MS, async (save) => {
    const record = await recordOf(desk, id);
    const { status } = record.plan;
    if (status === 'cancelled') return record.plan;
    if (status !== 'waiting') {
      throw new Failure(
        'refused',
        'not-waiting',
        `Only a waiting plan can be cancelled, and this one's status is ${status}.`,
      );
    }
    const plan: Plan = {
      ...record.plan,
      status: 'cancelled',
      cancelledBy: user,
      finishedAt: isoTime(Date.now()),
    };
    await save({ ...record, plan });
    return plan;
  });
}
