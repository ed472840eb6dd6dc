import { randomUUID } from 'node:crypto';
import type { AlertSettings, Receiver } from '@/lib/config/alerts';
import type { Alert, TrackedAlert } from './alert';
import { isWorse } from '@/lib/monitor/findings/finding';
import type { Delivery } from './table';
import { isoTime } from '@/lib/text/time';
import type { Condition, Observation } from './conditions';

export interface TrackerState {
  open: readonly TrackedAlert[];
  /** Since when each condition that has no alert yet has lasted, by `keyOf`. */
  presentSince: ReadonlyMap<string, number>;
  /** Since when each open alert's condition has been seen to be gone, by the alert's id. */
  absentSince: ReadonlyMap<string, number>;
}

export interface TrackerStep {
  state: TrackerState;
  /** Alerts that opened, cleared or gained a receiver. */
  changed: TrackedAlert[];
  deliveries: Delivery[];
}

export function trackerState(open: readonly TrackedAlert[]): TrackerState {
  return { open, presentSince: new Map(), absentSince: new Map() };
}

function keyOf({ group, kind, since }: Pick<Alert, 'group' | 'kind' | 'since'>): string {
  return JSON.stringify([group, kind, since]);
}

/** A blind collector concerns every owner. */
function routesTo({ severity, owners, clusters }: Receiver, alert: Alert): boolean {
  const ownerMatches = alert.group === null || !owners || owners.includes(alert.owner);
  return !isWorse(severity, alert.severity) && ownerMatches && (clusters?.includes(alert.cluster) ?? true);
}

/**
 * A condition opens an alert once it has lasted `openAfter`, and clears it once it has been gone for
 * `clearAfter`, so one that comes and goes makes one alert. Getting worse opens one more; getting milder, none.
 */
export function track(
  state: TrackerState,
  seen: Observation,
  settings: AlertSettings,
  now: number,
): TrackerStep {
  const conditions = new Map(seen.conditions.map((condition) => [keyOf(condition), condition]));
  const { opened, presentSince } = opening(state, conditions, settings.openAfter, now);
  const open: TrackedAlert[] = [];
  const absentSince = new Map<string, number>();
  const changed: TrackedAlert[] = [];
  const deliveries: Delivery[] = [];

  for (const tracked of [...state.open, ...opened]) {
    const { notified, ...alert } = tracked;
    const found = conditions.get(keyOf(alert));
    // A finding that has become a mere note no longer needs anyone.
    const condition = found?.severity === 'info' && alert.severity !== 'info' ? undefined : found;
    if (!condition && seen.sees(alert.group)) {
      const since = state.absentSince.get(alert.id) ?? now;
      if (now - since >= settings.clearAfter) {
        const cleared = { ...alert, clearedAt: isoTime(now) };
        changed.push({ ...cleared, notified });
        deliveries.push(...notified.map((receiver) => ({ receiver, alert: cleared })));
        continue;
      }
      absentSince.set(alert.id, since);
    }
    const wanted =
      condition && !condition.silenced ? settings.receivers.filter((to) => routesTo(to, alert)) : [];
    const untold = wanted.map(({ name }) => name).filter((name) => !notified.includes(name));
    const kept = { ...alert, notified: [...notified, ...untold] };
    open.push(kept);
    if (untold.length > 0 || opened.has(tracked)) changed.push(kept);
    deliveries.push(...untold.map((receiver) => ({ receiver, alert })));
  }
  return { state: { open, presentSince, absentSince }, changed, deliveries };
}

function opening(
  state: TrackerState,
  conditions: ReadonlyMap<string, Condition>,
  openAfter: number,
  now: number,
): { opened: Set<TrackedAlert>; presentSince: Map<string, number> } {
  // Alerts are in the order of their opening, so the last with a key is its worst.
  const worstOpen = new Map(state.open.map((alert) => [keyOf(alert), alert.severity]));
  const opened = new Set<TrackedAlert>();
  const presentSince = new Map<string, number>();
  for (const [key, { silenced, ...condition }] of conditions) {
    const severity = worstOpen.get(key);
    if (severity && !isWorse(condition.severity, severity)) continue;
    const since = state.presentSince.get(key) ?? now;
    if (now - since < openAfter) presentSince.set(key, since);
    else
      opened.add({ ...condition, id: randomUUID(), openedAt: isoTime(now), clearedAt: null, notified: [] });
  }
  return { opened, presentSince };
}
