import type { Logger } from 'pino';
import { Failure, messageOf } from '@/lib/errors';
import type { ResetContext } from './context';
import { attend } from './pending';
import { pendingStepsIn } from './tables/plans';

const POLL_MS = 500;

export interface WorkedCluster {
  context: ResetContext;
  /** The key of the cluster's plans. Null while it is not known, or while another replica sees to them. */
  dueKey(): string | null;
}

/**
 * Fires armed plans, watches unsettled writes and takes second looks, whichever process left them.
 * Gives the function that stops it.
 */
export function startPlanWorker(clusters: readonly WorkedCluster[], log: Logger): () => Promise<void> {
  const underWay = new Map<string, Promise<void>>();
  const lastComplaint = new Map<string, string>();
  let stopped = false;

  const complain = (subject: string, error: unknown): void => {
    if (stopped || lastComplaint.get(subject) === messageOf(error)) return;
    lastComplaint.set(subject, messageOf(error));
    log.warn(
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

  const timer = setInterval(() => {
    for (const { context, dueKey } of clusters) {
      const [{ name }, key] = [context.cluster, dueKey()];
      if (key === null) continue;
      once(name, async () => {
        for (const { id, step, at } of await pendingStepsIn(context.store, key)) {
          if (step === 'fire' || Date.parse(at) <= Date.now())
            once(`${name}/${id}`, () => attend(context, id));
        }
      });
    }
  }, POLL_MS);

  return async () => {
    stopped = true;
    clearInterval(timer);
    await Promise.all(underWay.values());
  };
}
