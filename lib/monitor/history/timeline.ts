import { groupScope, type Holder } from '@/lib/api/permissions';
import type { Timeline, TimelineEntry } from './timeline-markdown';
import { LIMITS } from '@/lib/limits';
import type { Assessment } from '../assessment';
import type { Alert } from '@/lib/alerts/alert';
import type { AuditEntry } from '@/lib/resets/plan/view';
import { UNDECLARED, type Profile, type ProfileChange } from '@/lib/model/profile';
import { withoutHiddenSource } from '@/lib/server/plan-access';
import { AlertStore } from '@/lib/alerts/table';
import { clusterKey } from '@/lib/store/cluster-key';
import { selectEvents, type GroupEvent } from './tables/events';
import { historyOf } from './tables/history';
import { SilenceStore, type StoredSilence } from '../silences/table';
import { listAttempts } from '@/lib/resets/tables/audit';
import { ProfileStore } from '@/lib/profiles/table';
import type { Store } from '@/lib/store/store';
import { formatUtc, isoTime } from '@/lib/text/time';
import { formatCount } from '@/lib/text/words';

const MOST_ENTRIES = LIMITS.pageRows;

function ofEvent({ at, kind, message }: GroupEvent): TimelineEntry {
  return { at, what: `Seen: ${kind}`, detail: message };
}

function ofAlert({ openedAt, clearedAt, severity, label, message, detail }: Alert): TimelineEntry[] {
  const opened = {
    at: Date.parse(openedAt),
    what: `Finding (${severity}): ${label}`,
    detail: `${message} ${detail}`,
  };
  return clearedAt
    ? [opened, { at: Date.parse(clearedAt), what: `Cleared: ${label}`, detail: '' }]
    : [opened];
}

function ofSilence({ kind, hold: { at, by, reason, until } }: StoredSilence): TimelineEntry {
  const what = until ? `Silenced until ${formatUtc(until)}` : 'Acknowledged';
  return { at: Date.parse(at), what: `${what}: ${kind}`, detail: `${by}: ${reason}` };
}

function ofProfileChange({ at, user, before, after }: ProfileChange): TimelineEntry {
  const shown = (profile: Profile | null, field: keyof Profile): string =>
    String((profile ?? UNDECLARED)[field] ?? '') || 'not set';
  const changes = (Object.keys(UNDECLARED) as (keyof Profile)[])
    .filter((field) => shown(before, field) !== shown(after, field))
    .map((field) => `${field} from ${shown(before, field)} to ${shown(after, field)}`);
  return { at: Date.parse(at), what: 'Profile changed', detail: `${user}: ${changes.join('; ')}` };
}

function ofAttempt({
  at,
  user,
  status,
  summary,
  totals,
  reason,
  blockers,
  planId,
}: AuditEntry): TimelineEntry {
  const sentences = [
    `${user}: ${summary}.`,
    `Skips ${formatCount(totals.skips)}, replays ${formatCount(totals.replays)}.`,
    ...blockers.map(({ message }) => message),
    ...(reason ? [`Reason: ${reason}`] : []),
  ];
  return { at: Date.parse(at), what: `Plan ${planId}: ${status}`, detail: sentences.join(' ') };
}

/** All that the store knows of one group in a period, from each part that keeps a record. */
export async function groupTimeline(
  store: Store,
  { snapshot, groups }: Assessment,
  viewer: Holder,
  { cluster, group, from, to }: Pick<Timeline, 'cluster' | 'group' | 'from' | 'to'>,
): Promise<Timeline> {
  const key = clusterKey(snapshot.clusterId, cluster);
  const limit = MOST_ENTRIES + 1;
  const [events, alerts, holds, profileChanges, attempts] = await Promise.all([
    selectEvents(historyOf(store, snapshot.clusterId, cluster), { group, from, to, newest: limit }),
    new AlertStore(store).ofGroup(cluster, group),
    new SilenceStore(store, key).ofGroup(group),
    new ProfileStore(store, key).changes({ group, limit, offset: 0 }),
    listAttempts(store, { cluster: { key }, group, since: isoTime(from) }, { limit }),
  ]);
  const seesAll = !groupScope(viewer, 'read', cluster);
  const entries = [
    ...events.map(ofEvent),
    // The stored words of a look-alike's alert name the other group.
    ...alerts.filter(({ kind }) => seesAll || kind !== 'near-miss').flatMap(ofAlert),
    ...holds.map(ofSilence),
    ...profileChanges.map(ofProfileChange),
    // The audit is searched by part of an id.
    ...attempts.entries
      .filter((attempt) => attempt.group === group)
      .map((attempt) => ofAttempt(withoutHiddenSource(viewer, attempt, cluster))),
  ]
    .filter(({ at }) => at >= from)
    .sort((a, b) => a.at - b.at);
  return {
    ...{ cluster, group, from, to, scannedAt: snapshot.scannedAt, summary: groups.get(group) },
    entries: entries.slice(-MOST_ENTRIES),
    cut: entries.length > MOST_ENTRIES || attempts.next !== null,
  };
}
