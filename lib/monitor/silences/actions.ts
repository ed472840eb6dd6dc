import { Failure } from '@/lib/errors';
import type { Silence } from './silence';
import { clusterKey } from '@/lib/store/cluster-key';
import type { Collector } from '../collector';
import type { ClusterQuery } from '../query';
import { SilenceStore } from './table';
import type { Store } from '@/lib/store/store';
import { isoTime } from '@/lib/text/time';

interface Cluster {
  name: string;
  query: ClusterQuery;
  collector: Pick<Collector, 'reloadSilences'>;
}

interface FindingRef {
  group: string;
  kind: string;
}

export async function silenceFinding(
  store: Store,
  { name, query, collector }: Cluster,
  user: string,
  { group, kind, reason, silenceFor }: FindingRef & { reason: string; silenceFor?: number },
): Promise<Silence> {
  const { snapshot, findings } = await query.current();
  const finding = findings.find((candidate) => candidate.group === group && candidate.kind === kind);
  if (!finding) throw new Failure('not-found', 'finding-not-found', `${group} has no finding ${kind} now.`);

  const now = Date.now();
  const until = silenceFor === undefined ? null : isoTime(now + silenceFor);
  const hold: Silence = {
    type: until ? 'silenced' : 'acknowledged',
    by: user,
    reason,
    at: isoTime(now),
    until,
  };
  const stored = { group, kind, severity: finding.severity, since: finding.since ?? null, hold };
  await new SilenceStore(store, clusterKey(snapshot.clusterId, name)).place(stored);
  await collector.reloadSilences();
  return hold;
}

export async function endSilence(
  store: Store,
  { name, query, collector }: Cluster,
  { group, kind }: FindingRef,
): Promise<void> {
  const { snapshot } = await query.current();
  await new SilenceStore(store, clusterKey(snapshot.clusterId, name)).end(group, kind, Date.now());
  await collector.reloadSilences();
}
