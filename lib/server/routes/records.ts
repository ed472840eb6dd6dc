import { assertMaySeeRecords } from '@/lib/permissions';
import { downloadSkipped, listRecords } from '@/lib/api/records';
import { browse, profileOfGroup, requireRecords } from '@/lib/records/browse';
import { isolationFor } from '@/lib/records/group-reading';
import { skippedLines, skippedRanges } from '@/lib/records/skipped';
import { findPlan } from '@/lib/resets/context';
import { viewOf } from '@/lib/resets/plan/show';
import { authorisePlan } from '../authorise';
import { downloadResponse } from '../responses';
import { route } from '../route';

/** Reads as the client does. A failure before the first line is an error response; a later one breaks the connection. */
async function streamOf(lines: AsyncGenerator<string>): Promise<ReadableStream<Uint8Array>> {
  let first: IteratorResult<string> | null = await lines.next();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = first ?? (await lines.next());
      first = null;
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
}

export const recordRoutes = [
  route(listRecords, async (call) => {
    const { session, cluster, query } = call;
    assertMaySeeRecords(session, cluster.name, query.topic);
    if (query.plan !== undefined) await authorisePlan(call, 'read', query.plan);
    return browse(cluster, query, async (id) => viewOf(await findPlan(call, id)));
  }),

  route(downloadSkipped, async (call) => {
    const { client } = requireRecords(call.cluster);
    const plan = viewOf(await findPlan(call, call.params.id));
    for (const { topic } of skippedRanges(plan)) assertMaySeeRecords(call.session, call.cluster.name, topic);
    const isolation = isolationFor(call.query.isolation, await profileOfGroup(call.cluster, plan.group));
    const body = await streamOf(skippedLines(client, plan, isolation));
    return downloadResponse(body, downloadSkipped.produces, `${plan.group.slice(0, 100)}-skipped.jsonl`);
  }),
];
