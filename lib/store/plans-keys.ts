import { createHash } from 'node:crypto';
import type { Plan } from '@/lib/offsets/plan/plan';
import { toJson } from '@/lib/text/escapes';

export type GroupPlace = Pick<Plan, 'cluster' | 'clusterId' | 'group'>;

/** One Kafka cluster may go by several names, and one name, such as `default`, stand for several. */
export function clusterKeyOf({ cluster, clusterId }: Pick<Plan, 'cluster' | 'clusterId'>): string {
  return clusterId ?? `name:${cluster}`;
}

/** Hashed, since an id may be too long to index, or hold what a database's text cannot. */
export function groupKeyOf(plan: GroupPlace): string {
  return createHash('sha256')
    .update(toJson([clusterKeyOf(plan), plan.group]))
    .digest('hex');
}
