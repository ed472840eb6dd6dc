import { randomUUID } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf } from '@/lib/errors';
import type { PlanRecord } from './plan/record';
import { StoreFailure } from '@/lib/store/failure';
import { savePlan } from './tables/plans';
import { dropLease, renewLease, takeLease, type Lease } from './tables/locks';
import type { Store } from '@/lib/store/store';
import { isoTime } from '@/lib/text/time';

const LEASE_MS = 30_000;
const RENEW_MS = 5_000;
const RETRY_MS = 100;

export const GROUP_BUSY = 'group-busy';

const PID_NAMESPACE = '/proc/self/ns/pid';
/** Where a process id means something. Containers on the host's network share its name, and not their ids. */
const HOST = existsSync(PID_NAMESPACE) ? `${hostname()} ${readlinkSync(PID_NAMESPACE)}` : hostname();

/** A restarted container has the process id of its former self, so the id alone does not show a holder. */
const heldHere = new Set<string>();

function isAbandoned({ token, host, pid, expires_at }: Lease): boolean {
  if (Date.parse(expires_at) < Date.now()) return true;
  if (host !== HOST) return false;
  if (pid === process.pid) return !heldHere.has(token);
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Whatever keeps the store from taking a write also keeps Kafka from getting one. */
export async function audited<Result>(write: () => Promise<Result>): Promise<Result> {
  try {
    return await write();
  } catch (error) {
    if (error instanceof Failure && !(error instanceof StoreFailure)) throw error;
    const message = `The audit cannot be written, and nothing is changed without it: ${messageOf(error)}`;
    throw new Failure('refused', 'audit-unavailable', message);
  }
}

function busy(): Failure {
  return new Failure(
    'refused',
    GROUP_BUSY,
    'Another plan is being applied to this group. Try again when it has finished.',
  );
}

/** Stores plans of the locked group, all or none, and only while the lock is still ours. */
export type Save = (...records: PlanRecord[]) => Promise<void>;

/** One at a time for each group, across all processes that share the database. */
export async function withGroupLock<Result>(
  store: Store,
  groupKey: string,
  patienceMs: number,
  work: (save: Save) => Promise<Result>,
): Promise<Result> {
  const expiry = (): string => isoTime(Date.now() + LEASE_MS);
  const lease: Lease = {
    group_key: groupKey,
    token: randomUUID(),
    host: HOST,
    pid: process.pid,
    expires_at: expiry(),
  };
  const save: Save = (...records) =>
    audited(() =>
      store.transaction().execute(async (transaction) => {
        if (!(await renewLease(transaction, lease, expiry()))) throw busy();
        for (const record of records) await savePlan(transaction, record);
      }),
    );

  heldHere.add(lease.token);
  let renewal: NodeJS.Timeout | undefined;
  try {
    const giveUpAt = Date.now() + patienceMs;
    await audited(async () => {
      for (let holder; (holder = await takeLease(store, { ...lease, expires_at: expiry() })) !== null;) {
        if (holder && isAbandoned(holder)) await dropLease(store, holder);
        else if (Date.now() >= giveUpAt) throw busy();
        else await sleep(RETRY_MS);
      }
    });
    // A lease that could not be renewed or dropped runs out, and `save` notices.
    renewal = setInterval(() => void renewLease(store, lease, expiry()).catch(() => false), RENEW_MS);
    return await work(save);
  } finally {
    clearInterval(renewal);
    if (renewal) await dropLease(store, lease).catch(() => undefined);
    heldHere.delete(lease.token);
  }
}
