import { partitionName } from '@/lib/model/snapshot';
import type { Store } from '@/lib/store/store';
import { isSent } from '../plan/plan';
import { maybeWritten } from '../plan/write';
import { writesSince } from './audit';
import type { GroupPlace } from './keys';
import { loadPlan, pendingStepsOn } from './plans';

/** The names of a group's partitions that our own plans have written since a time, or whose write is still awaited. */
export async function partitionsWrittenSince(
  store: Store,
  group: GroupPlace,
  since: number,
): Promise<Set<string>> {
  const ids = new Set([
    ...(await writesSince(store, group, since)).map(({ planId }) => planId),
    ...(await pendingStepsOn(store, group)).flatMap(({ id, step }) => (step === 'read-back' ? id : [])),
  ]);
  const plans = await Promise.all([...ids].map((id) => loadPlan(store, id)));
  return new Set(
    plans.flatMap((plan) => (plan && isSent(plan) ? maybeWritten(plan.write) : [])).map(partitionName),
  );
}
