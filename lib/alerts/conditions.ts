import type { Health } from '@/lib/monitor/health';
import type { Alert } from './alert';
import { listed } from '@/lib/text/words';
import { profileOf } from '@/lib/model/knowledge';
import type { ClusterView } from '@/lib/monitor/view';

/** Something that is so at one scan, and becomes an alert if it lasts. */
export interface Condition extends Omit<Alert, 'id' | 'openedAt' | 'clearedAt'> {
  /** Acknowledged or silenced. */
  silenced: boolean;
}

/** What one attempt to scan showed. */
export interface Observation {
  conditions: readonly Condition[];
  /** False where the scan could not tell, so that the lack of a finding there proves nothing. */
  sees(group: string | null): boolean;
}

export function observe(cluster: string, view: ClusterView | null, health: Health): Observation {
  const ofCluster = { cluster, group: null, since: null, owner: null, runbook: null, silenced: false };
  if (!view) {
    const unreachable: Condition = {
      ...ofCluster,
      kind: 'cluster-unreachable',
      severity: 'critical',
      label: 'Cluster unreachable',
      message: `offsetscope cannot scan ${cluster}, so it cannot warn of lost records there.`,
      detail: health.error?.message ?? '',
    };
    return { conditions: [unreachable], sees: () => false };
  }

  const { findings, groups, knowledge, snapshot } = view;
  const conditions = findings.map(
    ({ group, kind, severity, since, label, message, detail, hold }): Condition => {
      const { owner, runbook } = profileOf(knowledge.profiles, group);
      return {
        cluster,
        group,
        kind,
        severity,
        since: since ?? null,
        owner,
        runbook,
        label,
        message,
        detail,
        silenced: !!hold,
      };
    },
  );
  const complete = snapshot.problems.length === 0;
  if (!complete) {
    conditions.push({
      ...ofCluster,
      kind: 'cluster-partial',
      severity: 'warning',
      label: 'Partial view',
      message: `offsetscope sees only part of ${cluster}, so groups may be missing.`,
      detail: listed(snapshot.problems.map(({ message }) => message)),
    });
  }
  return {
    conditions,
    sees(group) {
      if (group === null) return true;
      const summary = groups.get(group);
      return summary ? !summary.partial : complete;
    },
  };
}
