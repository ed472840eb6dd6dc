import { downloadSkipped, listRecords } from '@/lib/api/records';
import { browse, requireRecords } from '@/lib/records/browse';
import { skippedLines } from '@/lib/records/skipped';
import { findPlan } from '@/lib/resets/desk';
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
  route(listRecords, (call) => browse(call.cluster, call.query, (id) => findPlan(call, id))),

  route(downloadSkipped, async (call) => {
    const { client } = requireRecords(call.cluster);
    const plan = await findPlan(call, call.params.id);
    const body = await streamOf(skippedLines(client, plan, call.query.isolation));
    return downloadResponse(body, downloadSkipped.produces, `${plan.group.slice(0, 100)}-skipped.jsonl`);
  }),
];
