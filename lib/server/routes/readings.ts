import { groupScope, type Holder } from '@/lib/api/permissions';
import { checkGroup, describeGroups, downloadSnapshot } from '@/lib/api/readings';
import { narrowAssessment } from '@/lib/auth/narrow';
import type { ClusterReader } from '@/lib/monitor/reader';
import { readingsOf, type Description, type Readings } from '@/lib/monitor/readings';
import type { Assessment } from '@/lib/monitor/assessment';
import { pace } from '@/lib/pace';
import type { Cluster } from '@/lib/runtime/cluster';
import { toJson } from '@/lib/text/escapes';
import { downloadResponse } from '../responses';
import { route } from '../route';
import { streamed } from '../streamed';

const wholeReads = new WeakMap<ClusterReader, { last: Promise<unknown>; queued?: Promise<Assessment> }>();

/** One full scan at a time. Callers who come meanwhile share the next, so each gets one that began after it asked. */
function readWhole(reader: ClusterReader): Promise<Assessment> {
  const reads = wholeReads.get(reader) ?? { last: Promise.resolve() };
  wholeReads.set(reader, reads);
  const queued = (reads.queued ??= reads.last.then(() => {
    reads.queued = undefined;
    return reader.read();
  }));
  // Settles to nothing, so that the scan is not kept in memory.
  reads.last = Promise.allSettled([queued]).then(() => undefined);
  return queued;
}

function readingsFor({
  cluster: { name, reader },
  session,
}: {
  cluster: Cluster;
  session: Holder;
}): Readings {
  return readingsOf(name, {
    read: async (groups, given) =>
      narrowAssessment(
        await (groups ? reader.read(groups, given) : readWhole(reader)),
        groupScope(session, 'read', name),
      ),
  });
}

async function* linesOf({ groups, ...head }: Description): AsyncGenerator<string> {
  yield `${toJson(head)}\n`;
  for await (const group of groups) {
    yield `${toJson(group)}\n`;
    await pace();
  }
}

export const readingRoutes = [
  route(describeGroups, async (call) => {
    const lines = linesOf(await readingsFor(call).describe(call.query.group));
    return downloadResponse(streamed(lines), describeGroups.produces, `groups-${call.cluster.name}.ndjson`);
  }),

  route(checkGroup, (call) => readingsFor(call).check(call.query)),

  route(downloadSnapshot, async (call) => {
    const { text } = await readingsFor(call).snapshot();
    return downloadResponse(text, downloadSnapshot.produces, `snapshot-${call.cluster.name}.json`);
  }),
];
