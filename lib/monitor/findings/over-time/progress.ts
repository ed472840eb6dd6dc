import { formatDuration, roughly } from '@/lib/text/time';
import { compare, counted, formatCount, listed } from '@/lib/text/words';
import type { TimedFacts } from '@/lib/monitor/clocks/group-clocks';
import type { Unread } from '@/lib/monitor/clocks/loss';
import { partitionName } from '@/lib/model/snapshot';
import { sumKnown } from '@/lib/model/values';
import { namePartitions } from '@/lib/model/position';
import { evidenceOf, type Finding } from '../finding';
import { describeRates, formatTimeLag, openGroup } from './words';
import { waitingSince } from '@/lib/monitor/clocks/last-seen';

/** To be falling behind, a group reads less than this share of what arrives, in each third of the window. */
const KEEPS_UP_SHARE = 0.9;
const THIRDS = [0, 1, 2];
const FEWEST_REBALANCES = 6;

function waitedMs({ state, now }: TimedFacts, { row }: Unread): number {
  return now - (waitingSince(state.topics.get(row.topic), row.partition) ?? now);
}

function waitingOn(unread: readonly Unread[]): bigint {
  return sumKnown(unread.map(({ row }) => row.lag)) ?? 0n;
}

function allowed({ profile }: TimedFacts, ms: number): number {
  return Math.max(ms, profile.maxDowntimeMs ?? 0);
}

export function stopped(timed: TimedFacts): Finding | null {
  const { group, profile, idleSince, now, thresholds, clocks } = timed;
  if (idleSince === null || now - idleSince < allowed(timed, thresholds.stoppedAfter)) return null;
  const waiting = timed.unread.filter(({ holdsRecords }) => holdsRecords);
  // A consumer that is started on demand gets time to come for a new record.
  const hasWaited = (item: Unread): boolean =>
    Math.max(waitedMs(timed, item), item.age?.minMs ?? 0) >= thresholds.stoppedAfter;
  if (!waiting.some(hasWaited)) return null;
  const records = waitingOn(waiting);
  const rows = waiting.map(({ row }) => row);
  const oldest = clocks.oldestUnread ? `The oldest is ${formatTimeLag(clocks.oldestUnread)} old. ` : '';
  return {
    kind: 'stopped',
    severity: 'warning',
    group: group.id,
    label: `Stopped ${roughly(now - idleSince)}`,
    message: `${group.id} has been stopped for at least ${formatDuration(now - idleSince)} with up to ${counted(records, 'record')} waiting on ${namePartitions(rows)}.`,
    detail:
      oldest +
      (profile.maxDowntimeMs === null
        ? 'If it is a batch job, declare its longest downtime in its profile.'
        : `Its declared downtime is ${formatDuration(profile.maxDowntimeMs)}.`),
    evidence: evidenceOf(rows, records),
    action: openGroup(group.id),
  };
}

function describeHolders({ group }: TimedFacts, stalledRows: readonly Unread[]): string {
  const names = new Set(stalledRows.map(({ row }) => partitionName(row)));
  const holders = group.members.filter(({ assignment }) =>
    assignment.some(({ topic, partitions }) =>
      partitions.some((partition) => names.has(partitionName({ topic, partition }))),
    ),
  );
  return holders.length === 0
    ? ''
    : ` Held by ${listed([...new Set(holders.map(({ clientId }) => clientId))])}.`;
}

export function stalled(timed: TimedFacts): Finding | null {
  const { group, state, now, thresholds, idleSince } = timed;
  // Time counts while it has members. Without any, only commits on other partitions show that it runs.
  const runningMs = (item: Unread): number =>
    idleSince === null
      ? Math.min(waitedMs(timed, item), now - state.phaseSince)
      : waitedMs(timed, item) - (now - (state.movedAt ?? 0));
  if (idleSince !== null && (group.protocolType !== '' || now - idleSince >= thresholds.stoppedAfter))
    return null;
  const limitMs = allowed(timed, thresholds.stalledAfter);
  if (idleSince === null && now - state.phaseSince < limitMs) return null;
  const stuck = timed.unread.filter((item) => runningMs(item) >= limitMs);
  stuck.sort((a, b) => runningMs(b) - runningMs(a));
  const [first] = stuck;
  if (!first) return null;
  const rows = stuck.map(({ row }) => row);
  const [records, others] = [waitingOn(stuck), timed.rows.length - rows.length];
  const { topic, partition } = first.row;
  const rest = others > 0 ? ` It is not stalled on its other ${counted(others, 'partition')}.` : '';
  return {
    kind: 'stalled',
    severity: 'warning',
    group: group.id,
    label: `Stalled ${roughly(runningMs(first))}`,
    message: `${group.id} has not moved on ${namePartitions(rows)} while up to ${counted(records, 'record')} ${records === 1n ? 'waits' : 'wait'}.`,
    detail: `Its commit has been at offset ${formatCount(first.offset)} of ${partitionName(first.row)} for at least ${formatDuration(runningMs(first))}.${rest}${describeHolders(timed, stuck)}`,
    evidence: evidenceOf(rows, records),
    // One record is the likely cause only where one partition stands still.
    action:
      stuck.length === 1 && first.row.position === 'in-range'
        ? {
            label: 'Preview a skip of 1',
            page: '/reset',
            params: { group: group.id, topic: `${topic}:${partition}`, mode: 'shift', value: '1' },
          }
        : openGroup(group.id),
  };
}

export function fallingBehind(timed: TimedFacts): Finding | null {
  const { group, state, now, thresholds, clocks, lag } = timed;
  const { trendWindow, minRecords } = thresholds;
  const [first, last] = [state.samples[0], state.samples.at(-1)];
  if (!first || !last || now - first.at < trendWindow || last.read === first.read) return null;
  const grown = last.written - first.written - (last.read - first.read);
  const open = state.open.includes('falling-behind');
  const leeway = open ? 2 : 1;
  const oldestMs = clocks.oldestUnread?.maxMs ?? Infinity;
  if (grown <= 0 || lag < minRecords / leeway || oldestMs < allowed(timed, trendWindow / 5) / leeway)
    return null;

  const sampleAt = (third: number): typeof first =>
    state.samples.findLast(({ at }) => at <= first.at + ((last.at - first.at) * third) / THIRDS.length) ??
    first;
  const losesGround = (third: number): boolean => {
    const [from, to] = [sampleAt(third), sampleAt(third + 1)];
    return to.read > from.read && to.read - from.read < KEEPS_UP_SHARE * (to.written - from.written);
  };
  if (!open && !THIRDS.every(losesGround)) return null;
  const oldest = clocks.oldestUnread
    ? ` Its oldest unread record is ${formatTimeLag(clocks.oldestUnread)} old.`
    : '';
  return {
    kind: 'falling-behind',
    severity: 'warning',
    group: group.id,
    label: 'Falling behind',
    message: `${group.id} is falling behind: its lag grew by ${formatCount(grown)} in ${formatDuration(last.at - first.at)}, to ${formatCount(lag)}.`,
    detail: `${describeRates(clocks.catchUp)}.${oldest}`,
    evidence: evidenceOf(
      timed.unread.map(({ row }) => row).sort((a, b) => compare(b.lag ?? 0n, a.lag ?? 0n)),
      lag,
    ),
    action: openGroup(group.id),
  };
}

/** A rolling restart rebalances often too, but is over before the window is. */
export function rebalancing({ group, profile, state, now, thresholds }: TimedFacts): Finding | null {
  const { trendWindow, stalledAfter } = thresholds;
  const stuckMs = now - (state.rebalancingSince ?? now);
  const count = state.rebalances.length;
  if (count === 0 && stuckMs === 0) return null;
  const thirds = new Set(
    state.rebalances.map((at) => Math.floor((THIRDS.length * (now - at)) / trendWindow)),
  );
  const repeats = state.open.includes('rebalancing')
    ? count >= FEWEST_REBALANCES / 2
    : count >= FEWEST_REBALANCES && thirds.size === THIRDS.length;
  // A job that runs every minute joins every minute.
  const expected = (profile.maxDowntimeMs ?? 0) > 0 && now - state.phaseSince < trendWindow;
  if (stuckMs < stalledAfter && (!repeats || expected)) return null;
  return {
    kind: 'rebalancing',
    severity: 'warning',
    group: group.id,
    label: 'Rebalancing',
    message:
      stuckMs >= stalledAfter
        ? `${group.id} has been rebalancing for ${formatDuration(stuckMs)}.`
        : `${group.id} has rebalanced at least ${counted(count, 'time')} in ${formatDuration(trendWindow)}.`,
    detail: 'Look for members that crash, or that take longer than max.poll.interval.ms between two polls.',
    evidence: evidenceOf([], null),
    action: openGroup(group.id),
  };
}
