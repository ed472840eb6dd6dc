import { getHistory, getSparklines } from '@/lib/api/history';
import { overdueAfterMs } from '@/lib/monitor/history/recorder';
import { sparklines } from '@/lib/monitor/history/totals';
import { viewHistory } from '@/lib/monitor/history/view';
import { appliedPlans } from '../own-plans';
import { historyOf } from '@/lib/monitor/history/tables/history';
import { route } from '../route';

export const historyRoutes = [
  route(getHistory, async ({ store, cluster, session, query: { range, until, ...question } }) => {
    const view = await cluster.query.current();
    const { error, intervalMs, scanMs } = cluster.query.health;
    const now = Date.now();
    const to = Math.min(until === undefined ? now : Date.parse(until), now);
    const overdueSince = error ? now : now - overdueAfterMs(intervalMs) - 2 * (scanMs ?? 0);
    const { clusterId } = view.snapshot;
    const history = historyOf(store, clusterId, cluster.name);
    return viewHistory(history, view, {
      ...question,
      from: to - range,
      to,
      overdueSince,
      plansOf: (group, period) =>
        appliedPlans(store, session, { cluster: cluster.name, clusterId, group }, period),
    });
  }),

  route(getSparklines, async ({ store, cluster, body }) => {
    const { snapshot } = await cluster.query.current();
    return sparklines(historyOf(store, snapshot.clusterId, cluster.name), body.groups, Date.now());
  }),
];
