import { setTimeout as sleep } from 'node:timers/promises';
import { localUser } from '@/lib/auth/access';
import { Failure } from '@/lib/errors';
import { membersText } from '@/lib/offsets/plan/group-checks';
import type { Plan } from '@/lib/offsets/plan/plan';
import { attendTo, cancelPlan } from '@/lib/resets/chores';
import { findPlan, type Desk } from '@/lib/resets/desk';
import { POLL_MS } from '@/lib/resets/worker';
import { formatUtc } from '@/lib/text/time';
import { tell } from '../output';

function waitingText(plan: Plan): string {
  const what = plan.members.length > 0 ? `${membersText(plan)} to leave` : 'the commits to stand still';
  return `${plan.group}: plan ${plan.id} waits until ${formatUtc(plan.deadline ?? plan.checkedAt)} for ${what}.`;
}

/** Drives armed plans until none waits. A server on the same database may fire them first. */
export async function untilFired(desk: Desk, armed: readonly Plan[]): Promise<void> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  const told = new Set<string>();
  const tellOnce = (message: string): void => {
    if (!told.has(message)) tell(message);
    told.add(message);
  };
  const step = async (plan: Plan): Promise<Plan> => {
    try {
      if (plan.status === 'waiting' && interruption.signal.aborted)
        return await cancelPlan(desk, plan.id, localUser());
      if (plan.status === 'waiting') tellOnce(waitingText(plan));
      await attendTo(desk, plan);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      tellOnce(`Warning: ${error.message}`);
    }
    return findPlan(desk, plan.id);
  };
  const isOpen = ({ status, unsettled, deadline }: Plan): boolean =>
    status === 'waiting' ||
    (unsettled && !interruption.signal.aborted && Date.parse(deadline ?? '') > Date.now());

  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    let plans = armed;
    while ((plans = (await Promise.all(plans.map(step))).filter(isOpen)).length > 0) await sleep(POLL_MS);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

export async function afterSecondLook(desk: Desk, written: Plan): Promise<Plan> {
  let plan = written;
  try {
    while (plan.secondLook?.status === 'due') {
      await attendTo(desk, plan);
      plan = await findPlan(desk, plan.id);
      if (plan.secondLook?.status === 'due')
        await sleep(Math.max(Date.parse(plan.secondLook.at) - Date.now(), POLL_MS));
    }
    if (plan.secondLook) tell(`${plan.group}: ${plan.secondLook.message}`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    tell(`Warning: ${plan.group} could not be read a second time. ${error.message}`);
  }
  return plan;
}
