import { Failure } from '@/lib/errors';
import type { Hold } from './silence';
import { clusterKey } from '@/lib/store/cluster-key';
import type { LiveCluster } from '@/lib/runtime/cluster';
import { HoldStore } from './table';
import type { Store } from '@/lib/store/store';
import { isoTime } from '@/lib/text/time';

interface FindingRef {
  group: string;
  kind: string;
}

export async function holdFinding(
  store: Store,
  { name, collector }: LiveCluster,
  user: string,
  { group, kind, reason, silenceFor }: FindingRef & { reason: string; silenceFor?: number },
): Promise<Hold> {
  const { snapshot, findings } = await collector.current();
  const finding = findings.find((candidate) => candidate.group === group && candidate.kind === kind);
  if (!finding) throw new Failure('not-found', 'finding-not-found', `${group} has no finding ${kind} now.`);

  const now = Date.now();
  const until = silenceFor === undefined ? null : isoTime(now + silenceFor);
  const hold: Hold = { type: until ? 'silenced' : 'acknowledged', by: user, reason, at: isoTime(now), until };
  const stored = { group, kind, severity: finding.severity, since: finding.since ?? null, hold };
  await new HoldStore(store, clusterKey(snapshot.clusterId, name)).place(stored);
  await collector.rejudge();
  return hold;
}

export async function releaseFinding(
  store: Store,
  { name, collector }: LiveCluster,
  { group, kind }: FindingRef,
): Promise<void> {
  const { snapshot } = await collector.current();
  await new HoldStore(store, clusterKey(snapshot.clusterId, name)).end(group, kind, Date.now());
  await collector.rejudge();
}
