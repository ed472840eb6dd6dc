import { applyStored, applyUnstored, type ApplyRequest } from './attempt';
import type { ResetContext } from './context';
import type { Plan } from './plan/plan';
import { finishRename } from './rename';

/** Applies a plan with all that belongs to it. `isStored` is false for a preview that only this process has. */
export async function applyPlan(
  context: ResetContext,
  plan: Plan,
  request: ApplyRequest,
  isStored = true,
): Promise<Plan> {
  const outcome = await (isStored ? applyStored : applyUnstored)(context, plan, request);
  return request.confirm === plan.proposal.group ? finishRename(context, outcome, request.user) : outcome;
}
