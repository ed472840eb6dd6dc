import { may } from '@/lib/api/permissions';
import * as api from '@/lib/api/plans';
import { formatSingleGroupCsv } from '@/lib/resets/csv/format';
import type { Plan } from '@/lib/resets/plan/plan';
import { actorOf, assertMayUseSource, planFor } from '@/lib/resets/access';
import { applyPlan, keepPreview } from '@/lib/resets/apply';
import { cancelPlan } from '@/lib/resets/chores';
import { resettableGroups } from '@/lib/resets/desk';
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
  route(api.createPlan, async (call) => {
    const { session, cluster, body } = call;
    assertMayUseSource(session, 'operate', { cluster: cluster.name, request: body }, cluster.name);
    return keepPreview(call, await previewPlan(call, actorOf(session), body));
  }),

  route(api.listResettableGroups, async ({ cluster, session }) => ({
    groups: (await resettableGroups(cluster)).filter((id) => may(session, 'operate', cluster.name, id)),
  })),

  route(api.getPlan, (call) => planFor(call, 'read')),

  route(api.applyPlan, async (call) => {
    const plan = await applyPlan(call, await planFor(call, 'operate'), { ...call.body, user: call.user });
    return plan.status === 'refused' ? refusal(plan) : plan;
  }),

  route(api.cancelPlan, async (call) => cancelPlan(call, (await planFor(call, 'read')).id, call.user)),

  route(api.undoPlan, async (call) =>
    keepPreview(call, await previewUndo(call, actorOf(call.session), call.params.id)),
  ),

  route(api.downloadPlan, async (call) => {
    const { changes, group } = await planFor(call, 'read');
    const { offsets } = call.query;
    const rows = changes.map((change) => ({
      ...change,
      offset: offsets === 'after' ? change.to : change.from,
      metadata: offsets === 'after' ? change.toMetadata : change.fromMetadata,
    }));
    return downloadResponse(
      formatSingleGroupCsv(rows, group),
      'text/csv',
      `${group.slice(0, 100)}-${offsets}.csv`,
    );
  }),
];
