import * as api from '@/lib/api/plans';
import { formatOffsetsCsv } from '@/lib/formats/offsets-csv';
import type { Plan } from '@/lib/offsets/plan/plan';
import { applyPlan, keepPreview } from '@/lib/resets/apply';
import { cancelPlan } from '@/lib/resets/chores';
import { findPlan } from '@/lib/resets/desk';
import { previewPlan } from '@/lib/resets/preview';
import { previewUndo } from '@/lib/resets/undo';
import { downloadResponse, jsonResponse } from '../responses';
import { route } from '../route';

function refusal(plan: Plan): Response {
  const code = plan.blockers[0]?.code ?? 'refused';
  const message = plan.blockers.map((blocker) => blocker.message).join(' ');
  return jsonResponse({ error: { code, message }, plan }, code === 'read-only' ? 403 : 409);
}

export const planRoutes = [
  route(api.createPlan, async (call) => keepPreview(call, await previewPlan(call, call.user, call.body))),

  route(api.getPlan, (call) => findPlan(call, call.params.id)),

  route(api.applyPlan, async (call) => {
    const plan = await applyPlan(call, call.params.id, { ...call.body, user: call.user });
    return plan.status === 'refused' ? refusal(plan) : plan;
  }),

  route(api.cancelPlan, (call) => cancelPlan(call, call.params.id, call.user)),

  route(api.undoPlan, async (call) => keepPreview(call, await previewUndo(call, call.user, call.params.id))),

  route(api.downloadPlan, async (call) => {
    const { changes, group } = await findPlan(call, call.params.id);
    const { offsets } = call.query;
    const rows = changes.map((change) => ({
      ...change,
      offset: offsets === 'after' ? change.to : change.from,
    }));
    return downloadResponse(formatOffsetsCsv(rows), 'text/csv', `${group.slice(0, 100)}-${offsets}.csv`);
  }),
];
