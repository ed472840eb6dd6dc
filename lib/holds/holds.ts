import type { ClusterReader } from '@/lib/collector/reader';
import type { Assessment } from '@/lib/offsets/assessment';
import { findingKey, isWorse, worstFirst, type Finding } from '@/lib/offsets/findings/finding';
import { clusterKey } from '@/lib/store/cluster-key';
import { HoldStore, type StoredHold } from '@/lib/store/holds';
import type { Store } from '@/lib/store/store';

/** An acknowledgement is of what its author saw; a silence covers whatever comes. */
function covers({ hold, severity, since }: StoredHold, finding: Finding): boolean {
  return (
    hold.type === 'silenced' || (!isWorse(finding.severity, severity) && (finding.since ?? null) === since)
  );
}

/** Marks the findings that are held, and moves them behind the others. */
export function applyHolds(assessment: Assessment, holds: readonly StoredHold[]): Assessment {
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

export function holdingReader(reader: ClusterReader, clusterName: string, store: Store): ClusterReader {
  let holds: readonly StoredHold[] = [];
  const held = async (assessment: Assessment): Promise<Assessment> => {
    const holdStore = new HoldStore(store, clusterKey(assessment.snapshot.clusterId, clusterName));
    // Reading goes on when the database fails, with the holds last seen.
    holds = await holdStore.inForce(Date.now()).catch(() => holds);
    return applyHolds(assessment, holds);
  };
  return {
    read: async (...request) => held(await reader.read(...request)),
    judge: async (snapshot) => held(await reader.judge(snapshot)),
  };
}
