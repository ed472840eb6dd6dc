import type { ResponseOf } from '@/lib/api/endpoint';
import { getGroup, listGroups } from '@/lib/api/groups';
import type { Assessment, GroupSummary } from '@/lib/monitor/assessment';
import { selectGroups } from '@/lib/monitor/views/group-list';
import { viewGroup } from '@/lib/monitor/views/group-view';
import { toJson } from '@/lib/text/escapes';
import { isoTime } from '@/lib/text/time';
import { pageOf } from '../paging';
import { sendJson } from '../responses';
import { route } from '../route';

/** A comma and the summary's JSON, written once however many lists it is in before the next scan. */
const written = new WeakMap<GroupSummary, Buffer>();

function listItemOf(summary: GroupSummary, index: number): Buffer {
  let item = written.get(summary);
  if (!item) written.set(summary, (item = Buffer.from(`,${toJson(summary)}`)));
  return index === 0 ? item.subarray(1) : item;
}

const MOST_VIEWS_KEPT = 8;

/** In an incident everyone opens the same few groups, and one with 5,000 partitions takes a tenth of a second. */
const views = new WeakMap<Assessment, Map<string, Buffer>>();

function viewOf(assessment: Assessment, id: string): Buffer {
  const kept = views.get(assessment) ?? new Map<string, Buffer>();
  const known = kept.get(id);
  if (known) return known;
  const answer: ResponseOf<typeof getGroup> = {
    scannedAt: isoTime(assessment.snapshot.scannedAt),
    group: viewGroup(assessment, id),
  };
  const json = Buffer.from(toJson(answer));
  views.set(assessment, new Map([...kept, [id, json] as const].slice(-MOST_VIEWS_KEPT)));
  return json;
}

export const groupRoutes = [
  route(listGroups, async ({ cluster, query, http }) => {
    const assessment = await cluster.collector.current();
    const { groups, counts } = selectGroups(assessment, query);
    const { page, next } = pageOf(groups, ({ id }) => id, query);
    const rest: Omit<ResponseOf<typeof listGroups>, 'groups'> = {
      scannedAt: isoTime(assessment.snapshot.scannedAt),
      next,
      counts,
    };
    const head = Buffer.from(`${toJson(rest).slice(0, -1)},"groups":[`);
    return sendJson(http, Buffer.concat([head, ...page.map(listItemOf), Buffer.from(']}')]));
  }),

  route(getGroup, async ({ cluster, query, http }) =>
    sendJson(http, viewOf(await cluster.collector.current(), query.id)),
  ),
];
