import { getHistory, getSparklines } from '@/lib/api/history';
import { overdueAfterMs } from '@/lib/monitor/history/recorder';
import { sparklines } from '@/lib/monitor/history/totals';
import { viewHistory } from '@/lib/monitor/history/view';
import { withoutHiddenSource } from '../plan-access';
import { historyOf } from '@/lib/monitor/history/tables/history';
import { route } from '../route';

export const historyRoutes = [
  route(getHistory, async ({ runtime, cluster, session, query: { range, until, ...question } }) => {
    const assessment = await cluster.collector.current();
    const { error, intervalMs, scanMs } = cluster.collector.health;
    const now = Date.now();
    const to = Math.min(until === undefined ? now : Date.parse(until), now);
    const overdueSince = error ? now : now - overdueAfterMs(intervalMs) - 2 * (scanMs ?? 0);
    const history = historyOf(runtime.store, assessment.snapshot.clusterId, cluster.name);
    return viewHistory(history, assessment, {
      ...question,
      from: to - range,
      to,
      overdueSince,
      asShown: (entry) => withoutHiddenSource(session, entry, cluster.name),
    });
  }),

  route(getSparklines, async ({ runtime, cluster, body }) => {
    const { snapshot } = await cluster.collector.current();
    return sparklines(historyOf(runtime.store, snapshot.clusterId, cluster.name), body.groups, Date.now());
  }),
];
