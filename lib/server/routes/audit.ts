import { Readable } from 'node:stream';
import { downloadAuditCsv, downloadAuditJson, listAudit, type AuditQuery } from '@/lib/api/plans';
import { auditAsCsv, auditAsJson, auditFilter } from '@/lib/resets/audit';
import type { Cluster } from '@/lib/runtime/cluster';
import { listAttempts, type AuditFilter } from '@/lib/store/plans-audit';
import { downloadResponse } from '../responses';
import { route } from '../route';

function filterFor({ name, collector }: Cluster, query: AuditQuery): AuditFilter {
  return auditFilter(name, collector.latest?.snapshot.clusterId ?? null, query);
}

function streamed(text: AsyncIterable<string>): BodyInit {
  return Readable.toWeb(Readable.from(text, { objectMode: false })) as ReadableStream;
}

export const auditRoutes = [
  route(listAudit, ({ runtime, cluster, query }) =>
    listAttempts(runtime.store, filterFor(cluster, query), query),
  ),

  route(downloadAuditCsv, ({ runtime, cluster, query }) => {
    const csv = auditAsCsv(runtime.store, filterFor(cluster, query));
    return downloadResponse(streamed(csv), 'text/csv', `audit-${cluster.name}.csv`);
  }),

  route(downloadAuditJson, ({ runtime, cluster, query }) => {
    const json = auditAsJson(runtime.store, filterFor(cluster, query));
    return downloadResponse(streamed(json), 'application/json', `audit-${cluster.name}.json`);
  }),
];
