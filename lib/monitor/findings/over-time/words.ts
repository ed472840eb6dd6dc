import { formatDuration, formatUtc } from '@/lib/text/time';
import { counted, formatCount, listed } from '@/lib/text/words';
import type { CatchUp, Clocks, ExpiryDue, LossDue, TimeLag } from '@/lib/monitor/clocks/clocks';
import { partitionName, type TopicPartition } from '@/lib/model/snapshot';
import type { FindingAction } from '../finding';

/** `5 h 18 m`, `2 m to 9 m`, `under 10 s` or `over 3 h` */
export function formatTimeLag({ ms, minMs, maxMs }: TimeLag): string {
  if (maxMs === null) return `over ${formatDuration(minMs)}`;
  if (maxMs > 0 && maxMs <= 1000) return 'under 1 s';
  if (minMs === 0 && maxMs > 0) return `under ${formatDuration(Math.ceil(maxMs / 1000) * 1000)}`;
  return ms === null ? `${formatDuration(minMs)} to ${formatDuration(maxMs)}` : formatDuration(ms);
}

export function formatRate(perSecond: number): string {
  return perSecond >= 10 ? formatCount(perSecond) : String(Number(perSecond.toPrecision(2)));
}

/** `It reads 38 records a second while 63 arrive`, or null while the rates are not known. */
export function describeRates({ readPerSecond, writtenPerSecond }: CatchUp): string | null {
  if (readPerSecond === null || writtenPerSecond === null) return null;
  return `It reads ${formatRate(readPerSecond)} records a second while ${formatRate(writtenPerSecond)} arrive`;
}

/** The silent skip, or whatever else a start without commits does. */
export function describeAfterExpiry({ after, skipsUnread }: ExpiryDue): string {
  if (!after) return 'The group no longer reads those topics.';
  const lead = `After that, under ${after.policy}${after.basis === null ? ' (its policy is not declared)' : ''}, it`;
  if (after.outcome === 'fails') return `${lead} fails to start.`;
  if (after.partial || after.outcome === 'waits') return after.explanation;
  if (skipsUnread) return `${lead} silently skips up to ${counted(skipsUnread, 'unread record')}.`;
  return after.policy === 'latest'
    ? `${lead} silently skips whatever arrives before it starts.`
    : `${lead} reads up to ${counted(after.reads, 'record')}, also those that it has read before.`;
}

export type Scope = readonly { topic: string; partitions: readonly number[] }[];

export function scopeOf(partitions: readonly TopicPartition[]): Scope {
  const byTopic = new Map<string, number[]>();
  for (const { topic, partition } of partitions) {
    if (!byTopic.get(topic)?.push(partition)) byTopic.set(topic, [partition]);
  }
  return Array.from(byTopic, ([topic, numbers]) => ({ topic, partitions: numbers }));
}

export function sizeOf(scope: Scope): number {
  return scope.reduce((count, { partitions }) => count + partitions.length, 0);
}

/** `orders-3`, or `2 partitions of orders and refunds` */
export function nameScope(scope: Scope): string {
  const { topic = '', partitions: [partition = 0] = [] } = scope[0] ?? {};
  if (sizeOf(scope) === 1) return partitionName({ topic, partition });
  return `${counted(sizeOf(scope), 'partition')} of ${listed(scope.map((part) => part.topic))}`;
}

export function openGroup(id: string, label = 'Open group'): FindingAction {
  return { label, page: '/group', params: { id } };
}

/** A group's clocks as sentences, for a terminal. */
export function describeClocks({ oldestUnread, loss, expiry }: Clocks): string[] {
  const notDue = ({ status, reason }: { status: string; reason: string }): string =>
    `${status === 'none' ? 'not due' : 'unknown'}. ${reason}`;
  const lossText = ({ at, cause, partial, ...place }: LossDue): string =>
    `${formatUtc(at)}, on ${partitionName(place)} by ${cause}${partial ? '; some retention settings are unknown' : ''}.`;
  const expiryText = (due: ExpiryDue): string =>
    `${due.exact ? '' : due.at ? 'not before ' : 'no later than '}${formatUtc(due.at ?? due.by)}. ${describeAfterExpiry(due)}`;
  return [
    `Oldest unread: ${oldestUnread ? formatTimeLag(oldestUnread) : 'unknown'}.`,
    `Earliest loss: ${loss.status === 'due' ? lossText(loss) : notDue(loss)}`,
    `Commits expire: ${expiry.status === 'due' ? expiryText(expiry) : notDue(expiry)}`,
  ];
}
