import { hostname } from 'node:os';
import type { Config } from '@/lib/config/config';
import type { StoreMonitor } from '@/lib/store/trouble';
import type { LockSettings } from '@/lib/store/postgres-lock';

export const POLL_MS = 500;

/** PostgreSQL shows 63 bytes of a session's name, and ours begins with the product's. */
export const REPLICA_NAME = `${hostname().slice(-42)}:${process.pid}`;

/** Null on SQLite, which one server has to itself. */
export function lockSettingsOf(
  { databaseUrl, interval }: Config,
  monitor: StoreMonitor,
): LockSettings | null {
  const silenceMs = Math.min(Math.max(2 * interval, 10_000), 30_000);
  return databaseUrl
    ? { databaseUrl, replica: REPLICA_NAME, silenceMs: Math.round(silenceMs), monitor }
    : null;
}
