import * as api from '@/lib/api/approvals';
import { may } from '@/lib/api/permissions';
import { sourceOf } from '@/lib/resets/plan/plan';
import { actorOf, partIn, planFor, withoutHiddenSource } from '@/lib/resets/access';
import { approvePlan, askForApproval, rejectPlan, withdrawPlan } from '@/lib/resets/approvals';
import { recordOf, rulesOf } from '@/lib/resets/desk';
import { listApprovals } from '@/lib/resets/tables/approvals';
import { route } from '../route';

export const approvalRoutes = [
  route(api.askForApproval, async (call) =>
    askForApproval(call, await planFor(call, 'operate'), actorOf(call.session), call.body.reason),
  ),

  route(api.approvePlan, async (call) =>
    approvePlan(call, await planFor(call, 'operate'), actorOf(call.session), call.body.comment),
  ),

  route(api.rejectPlan, async (call) =>
    rejectPlan(call, await planFor(call, 'read'), actorOf(call.session), call.body.reason),
  ),

  route(api.withdrawPlan, async (call) =>
    withdrawPlan(call, await planFor(call, 'read'), actorOf(call.session)),
  ),

  route(api.getApprovalActions, async (call) => {
    const { plan, authors } = await recordOf(call, call.params.id);
    return partIn(call.session, { ...plan, authors, source: sourceOf(plan) });
  }),

  route(api.listApprovals, async ({ runtime, cluster, session, query }) => {
    const { name } = cluster;
    const part = query.group?.toLowerCase() ?? '';
    const isVisible = ({ group }: { group: string }): boolean =>
      group.toLowerCase().includes(part) && may(session, 'read', name, group);
    const filter = { cluster: name, onlyOpen: query.show === 'open', isVisible };
    const { entries, next } = await listApprovals(runtime.store, filter, query);
    const shown = entries.map(({ authors, ...entry }) => ({
      ...withoutHiddenSource(session, entry, name),
      ...partIn(session, { ...entry, authors }),
    }));
    return { entries: shown, next, required: rulesOf(cluster).requireApproval };
  }),
];
