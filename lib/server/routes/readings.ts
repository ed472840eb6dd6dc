import { Mutex } from 'async-mutex';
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

const wholeReads = new WeakMap<ClusterReader, { mutex: Mutex; queued?: Promise<Assessment> }>();

/** One full scan at a time. Callers who come meanwhile share the next, so each gets one that began after it asked. */
function readWhole(reader: ClusterReader): Promise<Assessment> {
  const reads = wholeReads.get(reader) ?? { mutex: new Mutex() };
  wholeReads.set(reader, reads);
  return (reads.queued ??= reads.mutex.runExclusive(() => {
    reads.queued = undefined;
    return reader.read();
  }));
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
