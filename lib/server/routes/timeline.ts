import { getTimeline } from '@/lib/api/timeline';
import { timelineMarkdown } from '@/lib/monitor/history/timeline-markdown';
import { groupTimeline } from '@/lib/monitor/history/timeline';
import { downloadResponse } from '../responses';
import { route } from '../route';

export const timelineRoutes = [
  route(getTimeline, async ({ runtime, cluster, session, query: { id, last } }) => {
    const assessment = await cluster.collector.current();
    const to = Date.now();
    const timeline = await groupTimeline(runtime.store, assessment, session, {
      cluster: cluster.name,
      group: id,
      from: to - last,
      to,
    });
    return downloadResponse(timelineMarkdown(timeline), getTimeline.produces, `timeline-${id}.md`);
  }),
];
