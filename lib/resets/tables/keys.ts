import { createHash } from 'node:crypto';
import type { PlanView } from '../plan/view';
import { toJson } from '@/lib/text/escapes';
import { clusterKey } from '@/lib/store/cluster-key';

export type GroupPlace = Pick<PlanView, 'cluster' | 'clusterId' | 'group'>;

export function clusterKeyOf({ cluster, clusterId }: Pick<PlanView, 'cluster' | 'clusterId'>): string {
  return clusterKey(clusterId, cluster);
}

/** Hashed, since an id may be too long to index, or hold what a database's text cannot. */
export function groupKeyOf(plan: GroupPlace): string {
  return createHash('sha256')
    .update(toJson([clusterKeyOf(plan), plan.group]))
    .digest('hex');
}
