import { applyUnstored } from './attempt';
import { findPlan, type ResetContext } from './context';
import { failureOf } from './execute';
import { LOCK_PATIENCE_MS, withGroupLock } from './lock';
import { asOf } from './plan/approval';
import { warning } from './plan/checks';
import { withAftermath } from './plan/crossing';
import type { Plan, PlanIn } from './plan/plan';
import { planRequestSchema } from './plan/request';
import { viewOf } from './plan/show';
import { OLD_GROUP_REMAINS, sourceOf } from './plan/view';
import { previewPlan } from './preview';

type Copied = PlanIn<'applied'>;

function awaitsDeletion(plan: Plan): plan is Copied {
  return plan.status === 'applied' && !!sourceOf(plan.proposal)?.rename && !plan.followUp && !plan.undoneBy;
}

/** A plan of its own, held to the commits that were copied. Whoever approved the rename approved both halves. */
async function deleteOldGroup(
  context: ResetContext,
  { proposal, attempt, approval, authors }: Copied,
  user: string,
): Promise<Plan> {
  if (!proposal.partner) throw new Error(`Plan ${proposal.id} is no rename.`);
  const { group, baseline } = proposal.partner;
  const actor = { user, identities: authors, isPerson: false };
  const preview = await previewPlan(
    context,
    actor,
    planRequestSchema.parse({ group, action: 'delete-group' }),
  );
  const deletion = {
    ...preview,
    approval,
    proposal: { ...preview.proposal, baseline, continues: proposal.id },
  };
  return applyUnstored(context, asOf(deletion, Date.now()), {
    user,
    confirm: group,
    // Not the new id, which a reader of the old group may have no role for.
    reason: attempt.reason ?? `Renamed by plan ${proposal.id}`,
    acknowledge: attempt.acknowledged,
    assumeStopped: attempt.assumeStopped,
    whenStopped: false,
  });
}

/**
 * Deletes the old group of a rename whose copy stands. Any other plan is returned as it is.
 * `user` is whoever applies it now, who may be finishing what another began.
 */
export async function finishRename(context: ResetContext, copy: Plan, user?: string): Promise<Plan> {
  if (!awaitsDeletion(copy)) return copy;
  return withGroupLock(context.store, copy.proposal, LOCK_PATIENCE_MS, async (lock) => {
    const plan = await findPlan(context, copy.proposal.id);
    if (!awaitsDeletion(plan)) return plan;
    const outcome = await deleteOldGroup(context, plan, user ?? plan.attempt.by).then(viewOf, failureOf);
    const followUp = 'id' in outcome ? outcome.id : null;
    const aftermath = plan.write.aftermath.filter(({ code }) => code !== OLD_GROUP_REMAINS);
    let finished = { ...plan, followUp, write: { ...plan.write, aftermath } };
    if (!('status' in outcome) || outcome.status !== 'applied') {
      const [obstacle] =
        'status' in outcome ? [...outcome.blockers, ...outcome.warnings.toReversed()] : [outcome];
      const title = `${plan.proposal.partner?.group} was copied, but its deletion did not succeed`;
      finished = withAftermath(finished, warning(OLD_GROUP_REMAINS, title, obstacle?.message ?? ''));
    }
    await lock.save(finished);
    return finished;
  });
}
