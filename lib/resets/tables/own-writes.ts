import { z } from 'zod';
import { planSchema, type Plan } from '../plan/plan';
import { partitionName } from '@/lib/model/snapshot';
import { groupKeyOf } from './keys';
import type { Store } from '@/lib/store/store';

type Tables = { plans: { group_key: string; status: string; expires_at: string; document: string } };

const NEWEST_PLANS = 20;

const documentSchema = z.object({
  plan: planSchema.pick({ finishedAt: true, unsettled: true, changes: true }),
});

/** The names of a group's partitions that our own plans have written since a time, or are writing. */
export async function partitionsWrittenSince(
  store: Store,
  group: Pick<Plan, 'cluster' | 'clusterId' | 'group'>,
  since: number,
): Promise<Set<string>> {
  const rows = await store
    .withTables<Tables>()
    .selectFrom('plans')
    .select('document')
    .where('status', 'in', ['applied', 'partial'])
    .where('group_key', '=', groupKeyOf(group))
    .orderBy('expires_at', 'desc')
    .limit(NEWEST_PLANS)
    .execute();
  const changes = rows
    .map(({ document }) => documentSchema.parse(JSON.parse(document)).plan)
    .filter(
      ({ unsettled, finishedAt }) => unsettled || finishedAt === null || Date.parse(finishedAt) >= since,
    )
    .flatMap((plan) => plan.changes);
  return new Set(changes.filter(({ result }) => result !== 'not-written').map(partitionName));
}
