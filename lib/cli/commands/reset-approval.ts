import { askForApproval, withdrawPlan } from '@/lib/api/approvals';
import { getPlan } from '@/lib/api/plans';
import { isOpen } from '@/lib/resets/plan/approval';
import type { Plan } from '@/lib/resets/plan/plan';
import type { Remote } from '../backend/remote';
import { tell } from '../output';
import { waitOn } from './reset-waits';

/** A plan that needs none goes on as it is, so that one script serves every cluster. */
export async function ask(remote: Remote, plan: Plan, reason: string | undefined): Promise<Plan> {
  if (!plan.needsApproval) {
    tell(`${plan.group}: ${plan.cluster} does not require approval.`);
    return plan;
  }
  const asked = isOpen(plan) ? plan : await remote.call(askForApproval, { id: plan.id, body: { reason } });
  tell(`${plan.group}: send this to whoever is to approve it: ${remote.planLink(plan.id)}`);
  return asked;
}

/** Ctrl-C withdraws the requests. */
export function untilDecided(remote: Remote, asked: readonly Plan[]): Promise<Plan[]> {
  return waitOn(asked, {
    isOpen: (plan, interrupted) => (interrupted ? isOpen(plan) : plan.approval?.status === 'requested'),
    endOf: ({ approval }) => approval?.expiresAt,
    async step({ id, group }, interrupted, tellOnce) {
      const plan = await remote.call(getPlan, { id });
      if (interrupted && isOpen(plan)) return remote.call(withdrawPlan, { id });
      tellOnce(`${group}: plan ${id} waits for approval. Ctrl-C withdraws it.`);
      return plan;
    },
  });
}
