import { getGroup, listFindings, listGroups } from '@/lib/api/groups';
import { countBySeverity, findingKey, wantsAttention } from '@/lib/offsets/findings/finding';
import { selectGroups } from '@/lib/offsets/group-list';
import { viewGroup } from '@/lib/offsets/group-view';
import { isoTime } from '@/lib/text/time';
import { pageOf } from '../paging';
import { route } from '../route';

export const groupRoutes = [
  route(listGroups, async ({ cluster, query }) => {
    const assessment = await cluster.collector.current();
    const { groups, counts } = selectGroups(assessment, query);
    const { page, next } = pageOf(groups, ({ id }) => id, query);
    return { scannedAt: isoTime(assessment.snapshot.scannedAt), groups: page, next, counts };
  }),

  route(getGroup, async ({ cluster, query }) => {
    const assessment = await cluster.collector.current();
    return { scannedAt: isoTime(assessment.snapshot.scannedAt), group: viewGroup(assessment, query.id) };
  }),

  route(listFindings, async ({ cluster, query }) => {
    const { snapshot, findings, groups } = await cluster.collector.current();
    const { page, next } = pageOf(findings, findingKey, query);
    return {
      scannedAt: isoTime(snapshot.scannedAt),
      findings: page,
      next,
      total: findings.length,
      severityCounts: countBySeverity(findings),
      groupCount: groups.size,
      groupsNeedingAttention: new Set(findings.filter(wantsAttention).map(({ group }) => group)).size,
    };
  }),
];
