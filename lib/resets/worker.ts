import { Failure, messageOf } from '@/lib/errors';
import type { Stop } from '@/lib/runtime/background';
import type { Runtime } from '@/lib/runtime/runtime';
import { choresOf, type DueChore } from './tables/plans';
import { clusterKeyOf } from './tables/keys';
import { attend } from './chores';
import type { Desk } from './desk';

export const POLL_MS = 500;

/** Fires armed plans, reads back interrupted writes and takes second looks, whichever process left them. */
export function startPlanWorker(runtime: Runtime): Stop {
  const underWay = new Map<string, Promise<void>>();
  const lastComplaint = new Map<string, string>();
  let stopped = false;

  const complain = (subject: string, error: unknown): void => {
    if (stopped || lastComplaint.get(subject) === messageOf(error)) return;
    lastComplaint.set(subject, messageOf(error));
    runtime.log.warn(
      error instanceof Failure ? { subject, cause: error.message } : { subject, err: error },
      'a plan has to wait',
    );
  };
  const once = (subject: string, work: () => Promise<void>): void => {
    if (stopped || underWay.has(subject)) return;
    const done = work()
      .then(() => void lastComplaint.delete(subject))
      .catch((error: unknown) => complain(subject, error))
      .finally(() => underWay.delete(subject));
    underWay.set(subject, done);
  };
  const dueOn = async ({ cluster }: Desk): Promise<DueChore[]> => {
    const snapshot = cluster.collector.latest?.snapshot;
    // Any replica could do it under the group's lock; one is enough to ask the brokers.
    if (!snapshot || cluster.source !== 'live' || !cluster.collector.leads) return [];
    return choresOf(runtime.store, clusterKeyOf({ cluster: cluster.name, clusterId: snapshot.clusterId }));
  };

  const timer = setInterval(() => {
    for (const cluster of runtime.clusters.values()) {
      const desk = { runtime, cluster };
      once(cluster.name, async () => {
        for (const due of await dueOn(desk)) once(`${cluster.name}/${due.id}`, () => attend(desk, due));
      });
    }
  }, POLL_MS);

  return async () => {
    stopped = true;
    clearInterval(timer);
    await Promise.all(underWay.values());
  };
}
