import type { ClusterReader } from '../reader';
import type { Assessment } from '../assessment';
import { findingKey, isWorse, worstFirst, type Finding } from '../findings/finding';
import { clusterKey } from '@/lib/store/cluster-key';
import type { StoredSilence } from './table';
import { silencesInForce } from '@/lib/profiles/last-seen';
import type { Store } from '@/lib/store/store';

/** An acknowledgement is of what its author saw; a silence covers whatever comes. */
function covers({ hold, severity, since }: StoredSilence, finding: Finding): boolean {
  return (
    hold.type === 'silenced' || (!isWorse(finding.severity, severity) && (finding.since ?? null) === since)
  );
}

/** Marks the findings that are held, and moves them behind the others. */
export function applyHolds(assessment: Assessment, holds: readonly StoredSilence[]): Assessment {
  if (holds.length === 0) return assessment;
  const byFinding = new Map(holds.map((stored) => [findingKey(stored), stored]));
  const marked = (findings: readonly Finding[]): Finding[] =>
    findings
      .map((finding) => {
        const stored = byFinding.get(findingKey(finding));
        return stored && covers(stored, finding) ? { ...finding, hold: stored.hold } : finding;
      })
      .sort(worstFirst);

  const groups = new Map(assessment.groups);
  for (const { group } of holds) {
    const summary = assessment.groups.get(group);
    if (summary) groups.set(group, { ...summary, findings: marked(summary.findings) });
  }
  return { ...assessment, groups, findings: marked(assessment.findings) };
}

/** For an assessment that has been through `applyHolds` before. */
export async function withHoldsAfresh(
  assessment: Assessment,
  clusterName: string,
  store: Store,
): Promise<Assessment> {
  const bare = (findings: readonly Finding[]): Finding[] =>
    findings.map(({ hold, ...finding }) => finding).sort(worstFirst);
  const groups = new Map(assessment.groups);
  for (const { group, hold } of assessment.findings) {
    const summary = hold && groups.get(group);
    if (summary) groups.set(group, { ...summary, findings: bare(summary.findings) });
  }
  const holds = await silencesInForce(store, clusterKey(assessment.snapshot.clusterId, clusterName));
  return applyHolds({ ...assessment, groups, findings: bare(assessment.findings) }, holds);
}

export function holdingReader(reader: ClusterReader, clusterName: string, store: Store): ClusterReader {
  const held = async (assessment: Assessment): Promise<Assessment> => {
    const key = clusterKey(assessment.snapshot.clusterId, clusterName);
    // Reading goes on whatever the database does, and without its holds a finding only shows the more.
    const holds = await silencesInForce(store, key).catch(() => []);
    return applyHolds(assessment, holds);
  };
  return {
    read: async (...request) => held(await reader.read(...request)),
    judge: async (snapshot) => held(await reader.judge(snapshot)),
  };
}
