import { partitionName } from '@/lib/model/snapshot';
import type { OwnWrite } from '@/lib/monitor/clocks/observe';
import type { Store } from '@/lib/store/store';
import { isSent } from '../plan/plan';
import { maybeWritten } from '../plan/write';
import { clusterWritesSince, lastWriteTime } from './audit';
import { loadPlan, pendingStepsIn } from './plans';

/** What our own plans have written on a cluster since a time, or are still awaited to write. Every scan asks. */
export async function ownWritesSince(store: Store, clusterKey: string, since: number): Promise<OwnWrite[]> {
  const finishedAt = new Map<string, number | null>();
  for (const entry of await clusterWritesSince(store, clusterKey, since))
    finishedAt.set(entry.planId, lastWriteTime(entry));
  for (const { id, step } of await pendingStepsIn(store, clusterKey))
    if (step === 'read-back') finishedAt.set(id, null);

  const writes: OwnWrite[] = [];
  for (const [id, at] of finishedAt) {
    const plan = await loadPlan(store, id);
    if (!plan || !isSent(plan)) continue;
    const partitions = maybeWritten(plan.write).map(partitionName);
    writes.push({ group: plan.proposal.group, finishedAt: at, partitions });
  }
  return writes;
}
