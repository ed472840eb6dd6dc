import { getGroup, listGroups } from '@/lib/api/groups';
import { selectGroups } from '@/lib/monitor/views/group-list';
import { viewGroup } from '@/lib/monitor/views/group-view';
import { isoTime } from '@/lib/text/time';
import { pageOf } from '../paging';
import { route } from '../route';

export const groupRoutes = [
  route(listGroups, async ({ cluster, query }) => {
    const assessment = await cluster.collector.current();
    const { groups, counts } = selectGroups(assessment, query);
    const { page, next } = pageOf(groups, ({ id }) => id, query);
    return { scannedAt: isoTime(assessment.snapshot.scannedAt), next, counts, groups: page };
  }),

  route(getGroup, async ({ cluster, query }) => {
    const assessment = await cluster.collector.current();
    return { scannedAt: isoTime(assessment.snapshot.scannedAt), group: viewGroup(assessment, query.id) };
  }),
];
